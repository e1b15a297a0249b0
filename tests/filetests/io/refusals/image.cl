// R700 has none.
// error: images.supported
// flags: --family r700
kernel void k(global float4 *out, read_only image2d_t image) { out[0] = read_imagef(image, (int2)(0, 0)); }
