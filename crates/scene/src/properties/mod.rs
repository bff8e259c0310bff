//! User properties: what a scene lets people set, and how their settings become values.

mod condition;
mod list;
mod property;
mod user_path;
mod value;

pub use list::{Properties, Settings};
pub use property::{Property, PropertyKind};
pub use user_path::UserPath;
pub use value::PropertyValue;
