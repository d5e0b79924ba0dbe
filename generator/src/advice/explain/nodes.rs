//! Explains LLVM's error "Cannot select" for a node that is no intrinsic, such as a fence.

use super::{Explainer, Explanation, command};
use crate::advice::answer::Request;
use crate::runtime::{Arch, Spelling, Suffix};

/// The first LLVM whose NVPTX back end selects `fence`, and atomic loads and stores with an
/// ordering. The tests check this with the llc of this release and of the one before.
const FIRST_WITH_ORDERINGS: u16 = 20;
/// The first arch for which LLVM selects an atomic load or store with an ordering.
const FIRST_ARCH_WITH_ORDERINGS: Arch = Arch::new(70, Suffix::Plain);

impl Explainer<'_> {
    /// Explains that LLVM could not select `node`, such as `AtomicFence`. `access` describes the
    /// node's memory access, as in `load acquire (s32) from %ir.p`, and may be empty. Returns `None`
    /// if the log shows that LLVM was compiling for another target.
    pub(super) fn cannot_select_node(&self, node: &str, access: &str) -> Option<Explanation> {
        let node = node.split(' ').next()?;
        let is_of_other_target = node.contains("ISD::") && !node.starts_with("NVPTXISD::");
        if is_of_other_target || self.build.is_for_other_target {
            return None;
        }
        let may_be_old = self.build.llvm.is_none_or(|llvm| llvm < FIRST_WITH_ORDERINGS);
        let is_ordered = ["acquire", "release", "seq_cst"].iter().any(|word| access.contains(word));
        let is_atomic = node.starts_with("Atomic");
        Some(match node {
            "AtomicFence" if may_be_old => self.llvm_lacks_fence(),
            "AtomicLoad" | "AtomicStore" if may_be_old && is_ordered => self.llvm_lacks_orderings(),
            _ if is_atomic && access.ends_with("addrspace 4)") => {
                let cause = "this atomic is on constant memory, address space 4, for which PTX has none";
                Explanation::new(cause, &Request::default())
                    .backed_by(self.needs_command())
                    .fix("keep the variable in global or shared memory")
            }
            _ if is_atomic => self.point_to_needs(format!(
                "this LLVM has no instruction for the atomic `{node}` with this type, ordering and \
                 address space on the build's arch"
            )),
            _ => self.point_to_needs(format!(
                "this LLVM has no instruction for `{node}` with these types; if the target is NVPTX, \
                 another arch, PTX version or LLVM may have one"
            )),
        })
    }

    fn llvm_lacks_fence(&self) -> Explanation {
        let cause = format!(
            "before LLVM {FIRST_WITH_ORDERINGS}, NVPTX cannot select IR's `fence` on any arch"
        );
        Explanation::new(cause, &Request::default())
            .backed_by(self.needs_command())
            .fix(format!("use LLVM {FIRST_WITH_ORDERINGS} or newer"))
            .fix("call llvm.nvvm.membar.sys, .gl or .cta in place of the `fence`")
    }

    fn llvm_lacks_orderings(&self) -> Explanation {
        let floor = FIRST_ARCH_WITH_ORDERINGS;
        let mut cause = format!(
            "an atomic load or store with an ordering needs LLVM {FIRST_WITH_ORDERINGS} or newer, \
             and {floor} or newer"
        );
        let old_gpu = self.machine.gpus.iter().find(|gpu| **gpu < floor);
        if let Some(gpu) = old_gpu {
            cause += &format!("; the GPU is {}", gpu.spelled(Spelling::Capability));
        }
        let mut all = Explanation::new(cause, &Request::default()).backed_by(self.needs_command());
        if old_gpu.is_none() {
            all = all.fix(format!(
                "use LLVM {FIRST_WITH_ORDERINGS} or newer, and compile for {floor} or newer"
            ));
        }
        all.fix("make the access `monotonic`, and order it with llvm.nvvm.membar.sys, .gl or .cta")
    }

    /// An explanation with `cause`, for an error that only compiling the user's IR can settle. Its
    /// first fix is to run `needs` on that IR.
    pub(super) fn point_to_needs(&self, cause: impl Into<String>) -> Explanation {
        let explanation = Explanation::new(cause, &Request::default());
        explanation.backed_by(self.needs_command()).fix(self.run_needs())
    }

    /// The advice to run `needs` on the IR that failed to compile.
    pub(super) fn run_needs(&self) -> String {
        format!(
            "save the IR, and run `{}`: it finds the archs and PTX versions that compile it",
            self.needs_command()
        )
    }

    fn needs_command(&self) -> String {
        command::needs(self.machine, self.build.llvm)
    }
}
