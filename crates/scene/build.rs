fn main() {
    // `include_dir!` does not tell cargo when a file is added to a folder.
    println!("cargo::rerun-if-changed=stock");
}
