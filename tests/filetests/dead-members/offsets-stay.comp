// Members that nothing touches go; the others keep their offsets and names, and a length its array.
// flags: -O2 --pass opt-levels/dead-members
// never: "unread\w*"
// check: OpMemberName %Source 0 "pairs"
// check: OpMemberName %Source 1 "tail"
// keep: OpMemberDecorate %Pair 0 Offset 4
// keep: OpMemberDecorate %Source 1 Offset 20
// keep: OpMemberDecorate %Target 0 Offset 4
// check: OpArrayLength %uint {{%\w+}} 1
// input: 0 1 2 3 4 5 6
// expect: 1 0 11
// input: 1 0
#version 450
struct Pair { uint unread_first; uint second; };
layout(binding = 0) buffer Source { uint unread_head; Pair pairs[2]; uint tail[]; };
layout(binding = 1) buffer Target { uint unread_slot; uint sum; uint count; };
void main() {
    sum = pairs[1].second + tail[0];
    count = tail.length();
}
