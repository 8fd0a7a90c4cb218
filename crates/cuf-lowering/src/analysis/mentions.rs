//! The statements that name a module variable.

use cuf_ir::dialect::fir::Declare;
use cuf_ir::{Op, Value};

/// Flang takes a variable's address where the variable is declared, which may be another file, so a
/// message should point at one of these. They come in no particular order.
pub(crate) fn mentions(address: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let uses = address.users().filter(|user| user.is::<Declare>()).flat_map(Op::users);
    uses.filter(|op| op.results().any(Value::is_used) || !op.has_no_effect())
}
