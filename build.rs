fn main() {
    // `include_dir!` does not tell cargo when a file is added to a folder.
    println!("cargo::rerun-if-changed=packaging/desktops");
    println!("cargo::rerun-if-changed=scenes");
    println!("cargo::rerun-if-changed=src/cli/ui/page");
    println!("cargo::rerun-if-changed=src/commands/starter");
}
