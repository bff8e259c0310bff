//! `localStorage`, which keeps the values of one scene's scripts across restarts.

mod contents;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

use store::Store;
pub use store::{clear_screen_storage, save_all_storage, watch_storage_errors};

use super::HostResult;
use super::methods::Arguments;
use super::value::Value;

/// The default storage has no file, and is never saved.
#[derive(Default)]
pub struct Storage(Arc<Store>);

impl Storage {
    /// Opens the storage in a file. Two instances of a scene, such as those before and after an edit, share it.
    pub fn open(path: PathBuf) -> Self {
        Self(Store::open(path))
    }

    /// The last argument of each method is the location.
    pub fn call_method(&self, method: &str, [first, second, third]: &Arguments) -> HostResult<Value> {
        let key = || first.as_text().ok_or("a key of localStorage must be text");
        self.0.edit(|contents| {
            Ok(match method {
                "get" => contents.file.entries(second).get(key()?).map_or(Value::Nil, Value::from_json),
                "delete" => Value::Bool(contents.delete(second, key()?)),
                "set" if *second == Value::Nil => Value::Bool(contents.delete(third, key()?)),
                "set" => {
                    contents.set(third, key()?, second.to_stored_json())?;
                    Value::Nil
                }
                "clear" => {
                    contents.clear(first);
                    Value::Nil
                }
                _ => Value::Nil,
            })
        })
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.0.save();
    }
}
