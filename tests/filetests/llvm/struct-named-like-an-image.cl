// A type's name does not make an image of a struct that is passed by value.
// import: 15-O0 19-O0
// run: interpreter
// not: OpTypeImage
typedef struct { int width, height; } image2d_info_t;
static int area(image2d_info_t *info) { return info->width * info->height; }
kernel void run(global int *data, image2d_info_t info) { data[0] = area(&info); }
