// Device procedures: what they inherit, and which names of `cudadevice` they see.
#pragma once

#include "flang/Parser/tools.h"
#include "flang/Semantics/tools.h"
#include "nodes.h"

namespace cuf {

using Attrs = common::CUDASubprogramAttrs;
using Names = std::set<parser::CharBlock>;

inline std::optional<Attrs> attrsOf(const Symbol *procedure) {
  auto *details = procedure ? procedure->detailsIf<semantics::SubprogramDetails>() : nullptr;
  return details ? details->cudaSubprogramAttrs() : std::nullopt;
}

inline bool isKernel(const Symbol *procedure) {
  return attrsOf(procedure) == Attrs::Global || attrsOf(procedure) == Attrs::Grid_Global;
}

// The names that each device procedure has a use of its own for, by where its first statement starts.
using OwnNames = std::map<const char *, Names>;

struct Declared : Visitor {
  bool enter(parser::Expr &) override { return false; }
  // `type(dim3)` uses that name, and does not declare it.
  bool enter(parser::DerivedTypeSpec &) override { return false; }
  void leave(parser::Name &name) override { names.insert(name.source); }
  Names names;
};

// Variables that no declaration need name.
struct Assigned : Visitor {
  explicit Assigned(Names &names) : names(names) {}
  bool enter(parser::Expr &) override { return false; }
  void leave(parser::AssignmentStmt &assignment) override {
    auto *designator = parser::Unwrap<parser::Designator>(std::get<parser::Variable>(assignment.t));
    if (auto *name = designator ? parser::Unwrap<parser::Name>(*designator) : nullptr)
      names.insert(name->source);
  }
  Names &names;
};

class PrepareProcedures : public Visitor {
public:
  explicit PrepareProcedures(OwnNames &own) : own(own) {}

private:
  bool enter(parser::Block &) override { return false; }
  void statement(parser::CharBlock source, std::optional<parser::Label>) override { at = source; }

  // Flang wants the least number of blocks too, and 1 asks for nothing.
  void leave(parser::PrefixSpec &prefix) override {
    if (auto *bounds = std::get_if<parser::PrefixSpec::Launch_Bounds>(&prefix.u); bounds && bounds->v.size() == 1)
      bounds->v.push_back(constant(1, at));
  }

  void leave(parser::FunctionSubprogram &it) override { prepare(it); }
  void leave(parser::SubroutineSubprogram &it) override { prepare(it); }
  void leave(parser::InterfaceBody &it) override {
    auto note = [&](auto &body) { noteNames(std::get<0>(body.t), std::get<1>(body.t).value()); };
    std::visit(note, it.u);
  }

  template <typename Subprogram> void prepare(Subprogram &procedure) {
    auto &[head, declarations, execution, contained, end] = procedure.t;
    std::list<Attrs> attrs = attrsOf(head.statement);
    auto isDevice = [](Attrs attr) { return attr != Attrs::Host; };
    if (std::none_of(attrs.begin(), attrs.end(), isDevice))
      return;
    Names &names = noteNames(head, declarations);
    Assigned assigned(names);
    walk(execution.v, assigned);
    if (!contained)
      return;
    if (std::all_of(attrs.begin(), attrs.end(), isDevice))
      attrs = {Attrs::Device};
    // An internal procedure runs where its host does.
    auto adopt = [&](auto &inner) {
      auto &innerHead = std::get<0>(inner.t).statement;
      names.insert(std::get<parser::Name>(innerHead.t).source);
      if (attrsOf(innerHead).empty())
        std::get<0>(innerHead.t).emplace_back(parser::PrefixSpec::Attributes{std::list<Attrs>{attrs}});
      prepare(inner);
    };
    for (parser::InternalSubprogram &inner : std::get<1>(contained->t))
      if (auto *function = std::get_if<0>(&inner.u))
        adopt(function->value());
      else if (auto *subroutine = std::get_if<1>(&inner.u))
        adopt(subroutine->value());
  }

  template <typename Head> static std::list<Attrs> attrsOf(const Head &head) {
    std::list<Attrs> all;
    for (const parser::PrefixSpec &prefix : std::get<0>(head.t))
      if (auto *attrs = std::get_if<parser::PrefixSpec::Attributes>(&prefix.u))
        all.insert(all.end(), attrs->v.begin(), attrs->v.end());
    return all;
  }

  template <typename Head> Names &noteNames(parser::Statement<Head> &head, parser::SpecificationPart &declarations) {
    Declared declared;
    walk(declarations, declared);
    for (auto &dummy : std::get<2>(head.statement.t))
      if (auto *name = parser::Unwrap<parser::Name>(dummy))
        declared.names.insert(name->source);
    if constexpr (std::is_same_v<Head, parser::FunctionStmt>)
      if (auto &suffix = std::get<3>(head.statement.t); suffix && suffix->resultName)
        declared.names.insert(suffix->resultName->source);
    return own[head.source.begin()] = std::move(declared.names);
  }

  OwnNames &own;
  parser::CharBlock at;
};

// Flang's `module procedure` takes all from its interface but what CUDA Fortran adds.
inline void inheritFromInterface(const Symbol &interface, Symbol &body, Scope &scope) {
  auto *from = interface.detailsIf<semantics::SubprogramDetails>();
  auto *to = body.detailsIf<semantics::SubprogramDetails>();
  if (!from || !to || from->cudaSubprogramAttrs().value_or(Attrs::Host) == Attrs::Host)
    return;
  to->set_cudaSubprogramAttrs(*from->cudaSubprogramAttrs());
  to->cudaLaunchBounds() = from->cudaLaunchBounds();
  to->cudaClusterDims() = from->cudaClusterDims();
  for (const Symbol &intrinsic : scope.context().GetCUDADeviceScope().GetSymbols())
    if (!scope.FindSymbol(intrinsic.name())) {
      auto [place, isNew] = scope.try_emplace(intrinsic.name(), {}, semantics::UseDetails{intrinsic.name(), intrinsic});
      place->second->flags() = intrinsic.flags();
    }
}

// Whatever is launched is a kernel, unless its interface says otherwise. A kernel outside any module
// is its own interface, for the launches of its file.
inline void takeForKernel(SemanticsContext &context, parser::CallStmt &launch) {
  auto &name = const_cast<parser::Name &>(parser::GetLastName(std::get<0>(launch.call.t)));
  if (!name.symbol)
    return;
  Symbol &callee = name.symbol->GetUltimate();
  // A kernel that is written in CUDA C.
  if (auto *details = callee.detailsIf<semantics::SubprogramDetails>(); details && details->isInterface())
    if (semantics::IsBindCProcedure(callee) && !details->cudaSubprogramAttrs())
      details->set_cudaSubprogramAttrs(Attrs::Global);
  auto *entity = callee.detailsIf<semantics::ProcEntityDetails>();
  const Symbol *kernel = entity ? entity->procInterface() : nullptr;
  if (entity && !kernel && (entity->isDummy() || semantics::IsPointer(callee)))
    return entity->set_isCUDAKernel(true);
  if (entity && kernel)
    return entity->set_isCUDAKernel(isKernel(&kernel->GetUltimate()));
  kernel = context.globalScope().FindSymbol(callee.name());
  if (!entity && kernel != &callee)
    return;
  semantics::ProcEntityDetails described;
  if (isKernel(kernel))
    described.set_procInterfaces(*kernel, *kernel);
  else if (kernel && kernel->has<semantics::SubprogramDetails>())
    return;
  described.set_isCUDAKernel(true);
  name.symbol = &context.FindScope(name.source).MakeSymbol(callee.name(), {semantics::Attr::EXTERNAL}, std::move(described));
  name.symbol->set(Symbol::Flag::Subroutine);
}

} // namespace cuf
