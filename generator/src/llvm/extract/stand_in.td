// The least that a target's features and processors need from llvm/Target/Target.td, or from
// TargetSubtarget.td beside it. An LLVM that lacks the sixth argument leaves it to its default.
class InlineBehavior;
def InlineDefault : InlineBehavior; def InlineIgnore : InlineBehavior;
def InlineInverse : InlineBehavior; def InlineMustMatch : InlineBehavior;
class SubtargetFeature<string n, string f, string v, string d, list<SubtargetFeature> i = [],
                       InlineBehavior ib = InlineDefault> {
  string Name = n; string FieldName = f; string Value = v; string Desc = d;
  list<SubtargetFeature> Implies = i; InlineBehavior InlineBehavior = ib;
}
class ProcessorItineraries;
class SchedMachineModel;
def NoItineraries : ProcessorItineraries;
def NoSchedModel : SchedMachineModel;
class Processor<string n, ProcessorItineraries pi, list<SubtargetFeature> f,
                list<SubtargetFeature> tunef = []> {
  string Name = n; ProcessorItineraries ProcItin = pi; SchedMachineModel SchedModel = NoSchedModel;
  list<SubtargetFeature> Features = f; list<SubtargetFeature> TuneFeatures = tunef;
}
class ProcessorModel<string n, SchedMachineModel m, list<SubtargetFeature> f,
                     list<SubtargetFeature> tunef = []>
    : Processor<n, NoItineraries, f, tunef> { let SchedModel = m; }
class ProcessorAlias<string n, string alias> { string Name = n; string Alias = alias; }
class Predicate<string cond> { string CondString = cond; }
