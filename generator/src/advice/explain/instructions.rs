//! Explains messages about an instruction that the target, the PTX version or ptxas lacks.

use super::{Explainer, Explanation, about_arch, about_gpu};
use crate::advice::answer::{Form, Request, form_of};
use crate::runtime::{Arch, Feature, PtxVersion, Spelling};
use crate::support::diagnostic::list;

const MEASURE_IT: &str =
    "`nvptx-featgen needs FILE.ptx --ptxas PATH` finds the archs that take this code";

impl Explainer<'_> {
    pub(super) fn arch_lacks_instruction(&self, words: &str, arch: Arch) -> Explanation {
        let Some(form) = form_of(self.forms, words) else { return self.not_measured(words, arch) };
        let needs = vec![form.instruction];
        let request = Request { needs: needs.clone(), ..about_arch(arch) };
        let Some(cause) = self.why_not(&request) else { return self.not_measured(words, arch) };

        let for_gpu = self.ask(&Request { needs, ..about_gpu(arch) });
        let has_it = |other: &Arch| {
            self.why_not(&Request { needs: request.needs.clone(), ..about_arch(*other) }).is_none()
        };
        let mending = self.table.archs.iter().map(|info| info.arch).filter(has_it);
        let mut all = Explanation::new(cause, &request).mended_by(mending);
        for target in for_gpu.gpu_archs.iter().flatten().filter(|target| target.is_ok()) {
            let fix = format!(
                "compile for {}: {}, and no PTX for {arch}",
                self.with_toolkits(target.arch),
                self.gencode_for_gpus(target.arch)
            );
            let fits =
                self.may_build(target.arch) && target.ptx.is_none_or(|ptx| self.may_take(ptx));
            all = all.fix_that(fits, fix);
        }
        if all.fixes.is_empty() {
            let gpu = arch.plain().spelled(Spelling::Capability);
            return all.fix(format!(
                "leave this code out of the build for {arch}: no arch of GPU {gpu} has it"
            ));
        }
        all
    }

    pub(super) fn not_measured(&self, words: &str, arch: Arch) -> Explanation {
        if let Some(explanation) = self.gpu_lacks_opcode(words, arch) {
            return explanation;
        }
        let cause = format!(
            "{arch} lacks `{words}`; which archs have that form is unknown, as it was not measured"
        );
        let others = self.table.specific_archs(arch);
        let others = list(others.filter(|other| *other > arch || arch == arch.plain()));
        let more = format!("try an arch of this GPU that has more instructions: {others}");
        let all = Explanation::new(cause, &about_gpu(arch))
            .fixes((!others.is_empty()).then_some(more))
            .fix(MEASURE_IT);
        // ptxas also reports each modifier of an instruction that the arch lacks.
        if words.starts_with('.') { all.symptom() } else { all }
    }

    /// Explains the unmeasured instruction `words` by its opcode, such as `wgmma`, if that has measured
    /// forms and the GPU of `arch` has none of them. Trying the GPU's `a` arch is then no use.
    fn gpu_lacks_opcode(&self, words: &str, arch: Arch) -> Option<Explanation> {
        let opcode = words.split(['.', ' ']).next()?;
        let forms = self.forms.iter().filter(|form| form.opcode.split('.').next() == Some(opcode));
        let mut requests = forms
            .map(|form| Request { needs: vec![form.instruction], ..about_gpu(arch) })
            .peekable();
        let example = requests.peek()?.clone();
        if requests.any(|request| self.why_not(&request).is_none()) {
            return None;
        }
        let gpu = arch.plain().spelled(Spelling::Capability);
        let cause = format!(
            "{arch} lacks this form of `{opcode}`, and no arch of GPU {gpu} has any form of it that was measured"
        );
        let fix = format!("leave this code out of the build for {arch}");
        Some(Explanation::new(cause, &example).fix(fix).fix(MEASURE_IT).symptom())
    }

    pub(super) fn instruction_needs_arch(&self, words: &str, arch: Arch) -> Explanation {
        self.needs_arch(&format!("`{words}`"), arch)
    }

    /// Explains that some code needs `arch` or a newer arch. `what` names that code, and starts the
    /// sentence: "this code", or an instruction in backticks.
    pub(super) fn needs_arch(&self, what: &str, arch: Arch) -> Explanation {
        let mut request = about_arch(arch);
        request.machine = self.machine.clone();
        let cause = format!("{what} needs {arch} or newer, and the build's list has an older arch");
        let all = match self.why_not(&request) {
            Some(obstacle) => Explanation::new(format!("{cause}; and {obstacle}"), &request),
            None => {
                Explanation::new(cause, &request).fix(format!("compile for {arch} and newer only"))
            }
        };
        all.fix(format!("keep this code from older archs: `#if __CUDA_ARCH__ >= {}0`", arch.number))
            .mended_by(self.archs_from(arch))
    }

    pub(super) fn instruction_needs_ptx(&self, words: &str, ptx: PtxVersion) -> Explanation {
        let mut request = Request { ptx: Some(ptx), ..Request::default() };
        request.machine.cuda = self.machine.cuda;
        let toolkits = self.toolkits_from(ptx);
        let cause = format!(
            "`{words}` needs PTX {ptx}, which needs {toolkits}, and the file's `.version` is older"
        );
        let with_llvm = format!("with LLVM, ask for `+{}`", Feature::Ptx(ptx));
        let all = Explanation::new(cause, &request);
        match self.machine.cuda {
            Some(_) if self.may_take(ptx) => {
                all.fix(with_llvm).fix("with nvcc, make the PTX again")
            }
            Some(_) => all.fix(format!("use {toolkits}, and {with_llvm}")),
            None => all
                .fix(format!("with nvcc, which writes its own newest version, use {toolkits}"))
                .fix(with_llvm),
        }
    }

    /// Explains LLVM's error that an operation needs at least the PTX version `ptx` and at least
    /// `arch`.
    pub(super) fn needs_both(&self, ptx: PtxVersion, arch: Arch) -> Explanation {
        let cause = format!(
            "this code needs {arch} or newer and PTX {ptx} or newer, and LLVM was given less"
        );
        let request = Request { ptx: Some(ptx), machine: self.machine.clone(), ..about_arch(arch) };
        let fix = format!(
            "give LLVM {arch} or a newer arch, and `+{}` unless that arch needs more",
            Feature::Ptx(ptx)
        );
        match self.why_not(&request) {
            None => Explanation::new(cause, &request).fix(fix).mended_by(self.archs_from(arch)),
            Some(obstacle) => Explanation::new(format!("{cause}; and {obstacle}"), &request)
                .fix("keep this code out of the build"),
        }
    }

    pub(super) fn instruction_removed(&self, words: &str) -> Explanation {
        let cause = format!("newer archs and PTX versions no longer have this form of `{words}`");
        let with_sync = self.table.instruction(&format!("{words}.sync"));
        let request = Request { needs: Vec::from_iter(with_sync), ..self.about_machine() };
        let fix = match with_sync {
            Some(new) => format!("use {new}; in CUDA C++, the function whose name ends in `_sync`"),
            None => MEASURE_IT.to_owned(),
        };
        Explanation::new(cause, &request).fix(fix)
    }

    /// Explains that ptxas does not know the opcode or modifier `words`, which usually means that
    /// ptxas is too old. Returns `None` if no instruction in our table has it, since it is then
    /// probably a typo.
    pub(super) fn ptxas_lacks(&self, words: &str) -> Option<Explanation> {
        let has_it = |form: &&Form| match words.strip_prefix('.') {
            Some(modifier) => form.opcode.split(['.', ':']).skip(1).any(|part| part == modifier),
            None => form.opcode.starts_with(&format!("{words}.")),
        };
        let first_ptx = |form: &Form| {
            let spans = form.instruction.ptxas.iter();
            Some((spans.map(|span| span.support.oldest).min()?, form.instruction.name()))
        };
        // If the toolkit is known, only an instruction that is too new for it can be the one meant.
        let is_taken = |ptx: PtxVersion| self.machine.cuda.is_some() && self.may_take(ptx);
        let candidates = self.forms.iter().filter(has_it).filter_map(first_ptx);
        let (ptx, name) = candidates.min_by_key(|(ptx, name)| (is_taken(*ptx), *ptx, *name))?;
        if is_taken(ptx) {
            let cause = format!(
                "this toolkit has `{words}` in {name}, so the code has it in another place, or the build ran an older ptxas"
            );
            return Some(Explanation::new(cause, &self.about_machine()).fix(MEASURE_IT));
        }
        let needs = Vec::from_iter(self.table.instruction(name));
        let toolkits = self.toolkits_from(ptx);
        let cause = format!(
            "`{words}` is in {name}, from PTX {ptx} on; so this ptxas is too old, or the code has it in another place"
        );
        let mut request = Request { needs, ..Request::default() };
        request.machine.cuda = self.machine.cuda;
        Some(
            Explanation::new(cause, &request)
                .fix(format!("use the ptxas of {toolkits}"))
                .fix(MEASURE_IT),
        )
    }

    /// Explains "identifier `__NAME` is undefined". CUDA's headers declare a function such as
    /// `__dp4a` only for the archs that have its instruction. Returns `None` if `name` matches no
    /// instruction in our table, or if every arch has it.
    pub(super) fn function_is_undefined(&self, name: &str) -> Option<Explanation> {
        let instruction = self.table.instruction(&name.replace('_', "."))?;
        let [first, ..] = instruction.ptxas else { return None };
        let is_everywhere = self.table.measured.archs.first() == Some(&first.first);
        (!is_everywhere).then(|| self.needs_arch(&format!("`__{name}`"), first.first))
    }
}
