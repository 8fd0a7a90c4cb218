//! A schedule as text and as a Graphviz graph.

use std::fmt::{self, Display, Formatter};

use crate::{Constraint, Edge, Fact, Reason, Schedule};

/// One line for each step, with the reason that it is there.
impl<F: Fact> Display for Schedule<'_, F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let steps = self.steps();
        let width = steps.iter().map(|step| step.contract.name.len()).max().unwrap_or(0);
        for (number, step) in (1..).zip(&steps) {
            writeln!(f, "{number:2}. {:width$}  {}", step.contract.name, step.reason)?;
        }
        Ok(())
    }
}

impl<F: Fact> Display for Reason<'_, F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Requested => write!(f, "requested"),
            Self::Goal(fact) => write!(f, "provides the goal '{fact}'"),
            Self::Needed { fact, by } => write!(f, "provides '{fact}', which {by} requires"),
        }
    }
}

impl<F: Fact> Display for Edge<'_, F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { before, after, fact, constraint } = self;
        let (earlier, later) = match constraint {
            Constraint::Supplies => ("provides", "requires"),
            Constraint::Restores => ("invalidates", "provides"),
            Constraint::Consumes => ("requires", "consumes"),
        };
        write!(f, "{before} {earlier} '{fact}', which {after} {later}")
    }
}

/// Shows a schedule in Graphviz's language. Edges that only guard a fact are dashed.
pub struct Dot<'s, 'a, F>(pub &'s Schedule<'a, F>);

impl<F: Fact> Display for Dot<'_, '_, F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph schedule {{")?;
        writeln!(f, "  node [shape=box];")?;
        for step in self.0.steps() {
            writeln!(f, "  {};", quoted(step.contract.name))?;
        }
        for edge in self.0.edges() {
            let (before, after) = (quoted(edge.before), quoted(edge.after));
            let style = if edge.constraint == Constraint::Supplies { "" } else { ", style=dashed" };
            writeln!(f, "  {before} -> {after} [label={}{style}];", quoted(edge.fact))?;
        }
        writeln!(f, "}}")
    }
}

fn quoted(text: impl Display) -> String {
    let text = text.to_string().replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\n', "\\n"))
}
