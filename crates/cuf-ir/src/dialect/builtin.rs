//! The `builtin` dialect.

use super::views;

views! {
    Module = "builtin.module";
}
