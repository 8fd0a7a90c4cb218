//! The Fortran interfaces of the device builtins that have a generic name.

use std::fmt::Write;

use cuf_abi::builtins::{self, Builtin, Type};

/// A builtin belongs to the module that has the types which it takes.
fn module_of(builtin: &Builtin) -> &'static str {
    let owner = |ty: &Type| match ty {
        Type::Group(_) | Type::Shared => Some("cooperative_groups"),
        Type::State(_) => Some("curand_device"),
        _ => None,
    };
    builtin.parameters.iter().chain(&builtin.result).find_map(owner).unwrap_or("cudadevice")
}

pub fn of_module(module: &str) -> String {
    let (mut interfaces, mut private) = (String::new(), String::new());
    for builtin in builtins::all().filter(|it| module_of(it) == module) {
        let Some((generic, dummies)) = builtin.generic else { continue };
        let _ = writeln!(
            interfaces,
            "interface {generic}\n{}end interface",
            specific(builtin, dummies)
        );
        let _ = writeln!(private, "private :: {}", builtin.symbol);
    }
    interfaces + &private
}

fn specific(&Builtin { symbol, parameters, result, .. }: &Builtin, dummies: &[&str]) -> String {
    let kind = if result.is_some() { "function" } else { "subroutine" };
    let mut text = format!(
        "attributes(device) {kind} {symbol}({}) bind(c, name='{symbol}')\nimport\n",
        dummies.join(", ")
    );
    for (&ty, dummy) in parameters.iter().zip(dummies) {
        let _ = match ty {
            Type::OutI64 => writeln!(text, "{}, intent(out) :: {dummy}", spelled(ty)),
            Type::Group(_) => writeln!(
                text,
                "{}, intent(in) :: {dummy}\n!dir$ ignore_tkr(d) {dummy}",
                spelled(ty)
            ),
            Type::Shared => writeln!(text, "integer :: {dummy}(*)\n!dir$ ignore_tkr(tkrd) {dummy}"),
            Type::State(_) => writeln!(text, "{} :: {dummy}", spelled(ty)),
            // Seeds and counts may be of any kind.
            Type::I64 if parameters.iter().any(|it| matches!(it, Type::State(_))) => {
                writeln!(text, "{}, value :: {dummy}\n!dir$ ignore_tkr(k) {dummy}", spelled(ty))
            }
            _ => writeln!(text, "{}, value :: {dummy}", spelled(ty)),
        };
    }
    text.extend(result.map(|ty| format!("{} :: {symbol}\n", spelled(ty))));
    text + "end\n"
}

fn spelled(ty: Type) -> String {
    match ty {
        Type::I32 => "integer(4)".into(),
        Type::I64 | Type::OutI64 => "integer(8)".into(),
        Type::F32 => "real(4)".into(),
        Type::F64 => "real(8)".into(),
        Type::Logical => "logical(4)".into(),
        Type::Group(name) => format!("type({name})"),
        Type::State(name) => format!("type(curandState{name})"),
        _ => panic!("no generic takes {ty:?}"),
    }
}

/// `curand_device`'s name for each generator's own function, as in `curandUniformXORWOW`.
pub fn specific_names_of_generators() -> String {
    let name = |builtin: &Builtin| {
        let state = builtin
            .parameters
            .iter()
            .find_map(|it| if let Type::State(name) = it { Some(name) } else { None })?;
        let action = builtin.generic?.0.strip_prefix("curand")?.replace('_', "");
        let action = if action.is_empty() { "get" } else { &action };
        Some(format!("generic :: curand{action}{state} => {}\n", builtin.symbol))
    };
    builtins::all().filter_map(name).collect()
}
