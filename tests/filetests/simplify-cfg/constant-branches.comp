// Known branches and switches fold, and a loop that runs once becomes a selection.
// flags: --pass opt-levels/simplify-cfg
// count: 0 OpLoopMerge
// count: 0 OpSwitch
// count: 0 OpIMul
// count: 1 OpBranchConditional
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    if (false) data[0] *= 3u;
    switch (2) {
        case 1: data[1] *= 3u;
        case 2: data[2] += 1u;
        case 3: data[3] += 1u; break;
        default: data[4] *= 3u;
    }
    do {
        if (data[5] > 2u) break;
        data[6] += 1u;
    } while (false);
}
