// A narrow variable whose address is printed needs memory.
// flags: --family evergreen
// run: interpreter
// check: printf
kernel void k(global int *data) {
    char small = data[0];
    printf("%p", &small);
}
