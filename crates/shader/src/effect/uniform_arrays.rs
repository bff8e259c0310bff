//! Writes the functions through which a shader reads the arrays that walld supplies.
//!
//! An array in a uniform buffer cannot be tightly packed, and copying it for each pixel would be slow. So one function
//! reads a single item, and another builds the whole array for the rare shader that passes it on.

use super::program::parse_spectrum_name;
use crate::glsl::{ITEM_SUFFIX, Type, WHOLE_SUFFIX};

/// The names of the arrays that hold one row for each item start with one of these.
const ROW_ARRAY_PREFIXES: [&str; 6] = ["g_Lights", "g_LPoint_", "g_LSpot_", "g_LTube_", "g_LDirectional_", "g_Walld"];

/// An array that walld supplies.
pub struct UniformArray {
    /// The number of rows that the array takes in the uniform buffer.
    pub row_count: usize,
    /// The WGSL for the item at the index `at`, in an array that starts at the row `first`.
    item: String,
    item_type: Type,
    count: usize,
}

impl UniformArray {
    /// Returns `None` for any other uniform.
    pub fn find(name: &str, ty: &Type) -> Option<Self> {
        let Type::Array(item_type, count) = ty else { return None };
        let (row_count, item) = match **item_type {
            Type::FLOAT if parse_spectrum_name(name).is_some() => {
                (count.div_ceil(4), "walld_rows[first + at / 4][at % 4]".into())
            }
            Type::Vector(_, width) if ROW_ARRAY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {
                (*count, format!("{}(walld_rows[first + at].{})", item_type.wgsl(), &"xyzw"[..width]))
            }
            // The vertices have been skinned already.
            Type::Matrix(columns, rows) if name == "g_Bones" => {
                let numbers = (0..columns * rows).map(|index| if index / rows == index % rows { "1" } else { "0" });
                (0, format!("{}({})", item_type.wgsl(), Vec::from_iter(numbers).join(", ")))
            }
            _ => return None,
        };
        Some(Self { row_count, item, item_type: (**item_type).clone(), count: *count })
    }

    /// Returns both functions. Their names start with `name`.
    pub fn wgsl(&self, name: &str, first_row: usize) -> String {
        let Self { item, count, .. } = self;
        let item_type = self.item_type.wgsl();
        format!(
            "fn {name}{ITEM_SUFFIX}(index: i32) -> {item_type} {{
                let first = {first_row};
                let at = clamp(index, 0, {count} - 1);
                return {item};
            }}
            fn {name}{WHOLE_SUFFIX} -> array<{item_type}, {count}> {{
                var items: array<{item_type}, {count}>;
                for (var at = 0; at < {count}; at++) {{ items[at] = {name}{ITEM_SUFFIX}(at); }}
                return items;
            }}\n"
        )
    }
}
