//! Files that are damaged, oversized, hostile, or saved in another encoding.

mod encodings;
mod limits;
mod mutations;
mod outside_paths;
