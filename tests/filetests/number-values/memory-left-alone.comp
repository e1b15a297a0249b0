// Loads stay after a store to a buffer that may alias, a barrier or an atomic, and when volatile.
// run: interpreter
// count: 8 OpLoad
// count: 2 OpStore %tile
// flags: --pass opt-levels/number-values
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer First { uint a, results[4]; };
layout(binding = 1) buffer Second { uint b; };
layout(binding = 2) volatile buffer Watched { uint v; };
shared uint tile;
void main() {
    results[0] = a + (b = 1u, a);
    tile = 1u;
    barrier();
    tile = 2u;
    barrier();
    results[1] = tile + (barrier(), tile);
    results[2] = b + (atomicAdd(b, 1u), b);
    results[3] = v + v;
}
