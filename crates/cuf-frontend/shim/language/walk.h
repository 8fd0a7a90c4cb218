// Walks of Flang's parse tree. Its own walker is a template that takes a minute to compile, so it is
// compiled once, behind this interface.
#pragma once

#include "flang/Parser/parse-tree.h"

namespace cuf {

namespace parser = Fortran::parser;

// `enter` comes before a node's children, and answers whether to visit them. `leave` comes after.
struct Visitor {
  virtual ~Visitor() = default;
  virtual bool enter(parser::Block &) { return true; }
  virtual bool enter(parser::DerivedTypeSpec &) { return true; }
  virtual bool enter(parser::DoConstruct &) { return true; }
  virtual bool enter(parser::Expr &) { return true; }
  virtual void leave(parser::ActionStmt &) {}
  virtual void leave(parser::AssignmentStmt &) {}
  virtual void leave(parser::CallStmt &) {}
  virtual void leave(parser::CUFKernelDoConstruct &) {}
  virtual void leave(parser::Designator &) {}
  virtual void leave(parser::DoConstruct &) {}
  virtual void leave(parser::EntryStmt &) {}
  virtual void leave(parser::Expr &) {}
  virtual void leave(parser::FunctionReference &) {}
  virtual void leave(parser::FunctionSubprogram &) {}
  virtual void leave(parser::MsgVariable &) {}
  virtual void leave(parser::Name &) {}
  virtual void leave(parser::PointerAssignmentStmt &) {}
  virtual void leave(parser::PrefixSpec &) {}
  virtual void leave(parser::SpecificationPart &) {}
  virtual void leave(parser::SubroutineSubprogram &) {}
  virtual void leave(parser::InterfaceBody &) {}
  virtual void leave(parser::UseStmt &) {}
  // Of an `if`, an `else if` or a `do while`, after its parts.
  virtual void condition(parser::Expr &) {}
  // The statement at hand may go to this label.
  virtual void jump(parser::Label) {}
  // Comes before each statement's parts.
  virtual void statement(parser::CharBlock, std::optional<parser::Label>) {}
};

void walk(parser::Program &, Visitor &);
void walk(parser::Block &, Visitor &);
void walk(parser::DeclarationConstruct &, Visitor &);
void walk(parser::Expr &, Visitor &);
void walk(parser::SpecificationPart &, Visitor &);

} // namespace cuf
