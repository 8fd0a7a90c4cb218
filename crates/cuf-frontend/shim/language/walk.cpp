#include "walk.h"

#include "flang/Parser/parse-tree-visitor.h"

namespace cuf {
namespace {

using namespace parser;

struct Adapter {
  template <typename Node> bool Pre(Node &) { return true; }
  template <typename Node> void Post(Node &) {}

  template <typename Node> bool Pre(Statement<Node> &it) {
    visitor.statement(it.source, it.label);
    return true;
  }
  bool Pre(Block &it) { return visitor.enter(it); }
  bool Pre(DerivedTypeSpec &it) { return visitor.enter(it); }
  bool Pre(DoConstruct &it) { return visitor.enter(it); }
  bool Pre(Expr &it) { return visitor.enter(it); }

  void Post(ActionStmt &it) { visitor.leave(it); }
  void Post(AssignmentStmt &it) { visitor.leave(it); }
  void Post(CallStmt &it) { visitor.leave(it); }
  void Post(CUFKernelDoConstruct &it) { visitor.leave(it); }
  void Post(Designator &it) { visitor.leave(it); }
  void Post(DoConstruct &it) { visitor.leave(it); }
  void Post(EntryStmt &it) { visitor.leave(it); }
  void Post(Expr &it) { visitor.leave(it); }
  void Post(FunctionReference &it) { visitor.leave(it); }
  void Post(FunctionSubprogram &it) { visitor.leave(it); }
  void Post(MsgVariable &it) { visitor.leave(it); }
  void Post(InterfaceBody &it) { visitor.leave(it); }
  void Post(Name &it) { visitor.leave(it); }
  void Post(PointerAssignmentStmt &it) { visitor.leave(it); }
  void Post(PrefixSpec &it) { visitor.leave(it); }
  void Post(SubroutineSubprogram &it) { visitor.leave(it); }
  void Post(SpecificationPart &it) { visitor.leave(it); }
  void Post(UseStmt &it) { visitor.leave(it); }

  void Post(IfStmt &it) { condition(std::get<ScalarLogicalExpr>(it.t)); }
  void Post(IfThenStmt &it) { condition(std::get<ScalarLogicalExpr>(it.t)); }
  void Post(ElseIfStmt &it) { condition(std::get<ScalarLogicalExpr>(it.t)); }
  void Post(LoopControl &it) {
    if (auto *test = std::get_if<ScalarLogicalExpr>(&it.u))
      condition(*test);
  }
  void condition(ScalarLogicalExpr &it) { visitor.condition(it.thing.thing.value()); }

  void Post(GotoStmt &it) { visitor.jump(it.v); }
  void Post(AltReturnSpec &it) { visitor.jump(it.v); }
  void Post(ErrLabel &it) { visitor.jump(it.v); }
  void Post(EndLabel &it) { visitor.jump(it.v); }
  void Post(EorLabel &it) { visitor.jump(it.v); }
  void Post(ComputedGotoStmt &it) { jumps(std::get<0>(it.t)); }
  void Post(AssignedGotoStmt &it) {
    // With no list it may go anywhere, and no statement has the label 0.
    jumps(std::get<1>(it.t).empty() ? std::list<Label>{0} : std::get<1>(it.t));
  }
  void Post(ArithmeticIfStmt &it) { jumps({std::get<1>(it.t), std::get<2>(it.t), std::get<3>(it.t)}); }
  void jumps(const std::list<Label> &labels) {
    for (Label label : labels)
      visitor.jump(label);
  }

  Visitor &visitor;
};

template <typename Node> void adapt(Node &node, Visitor &visitor) {
  Adapter adapter{visitor};
  Walk(node, adapter);
}

} // namespace

void walk(Program &node, Visitor &visitor) { adapt(node, visitor); }
void walk(Block &node, Visitor &visitor) { adapt(node, visitor); }
void walk(DeclarationConstruct &node, Visitor &visitor) { adapt(node, visitor); }
void walk(Expr &node, Visitor &visitor) { adapt(node, visitor); }
void walk(SpecificationPart &node, Visitor &visitor) { adapt(node, visitor); }

} // namespace cuf
