fn main() {
    spvforge_link::for_quick_start(spvforge_link::Product::Plugin);
}
