RWStructuredBuffer<uint> data : register(u0);
Texture2D<float4> picture : register(t1);

struct Source { Texture2D<float4> texels; uint total; };

void take(inout Source source, uint at) {
    source.total += (uint)(source.texels.Load(int3(at, 0, 0)).x * 16.0) + data[at + 4] / (data[at + 8] | 1);
}

[numthreads(4, 1, 1)]
void main(uint own : SV_GroupIndex) {
    Source source;
    source.texels = picture;
    source.total = 1;
    for (uint round = 0; round < (data[12] & 3); round++) take(source, own);
    data[own] = source.total;
}
