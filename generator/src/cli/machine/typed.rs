//! Recovers the name under which the user gave each GPU, so that an answer can repeat that name.

use itertools::Itertools;

use super::Device;
use super::gpu::{capability, items};
use crate::advice::answer::NamedGpu;
use crate::cli::project::Project;
use crate::runtime::{Spelling, Table};
use crate::support::diagnostic::Result;
use crate::support::terminal::printable;

/// The maximum length of a name that is repeated as it was typed. A longer one, such as a whole line
/// of `nvidia-smi -L`, is replaced by the name of the product.
const LONGEST_NAME: usize = 50;

impl Device {
    /// Returns the GPUs of `--gpu` in the order in which they were typed. A generation gives one
    /// item for each of its GPUs, such as `Ampere 8.6`. Call this after [`Device::machine`], which
    /// rejects unknown and ambiguous names.
    pub fn named_gpus(&self, project: &Project, table: &Table) -> Result<Vec<NamedGpu>> {
        let mut gpus = Vec::new();
        for item in self.gpu.iter().flat_map(|value| items(value, table)) {
            let name = printable(&item.split_whitespace().join(" "));
            if let Some(arch) = capability(item, table) {
                gpus.push(NamedGpu { name, gpu: arch.plain(), product: None });
                continue;
            }
            let products = project.products()?;
            let generation = products.of_generation(item);
            for gpu in &generation {
                let name = format!("{name} {}", gpu.spelled(Spelling::Capability));
                gpus.push(NamedGpu { name, gpu: *gpu, product: None });
            }
            if generation.is_empty()
                && let Some(product) = products.named(item).first()
            {
                let name = if name.len() > LONGEST_NAME { product.name.clone() } else { name };
                gpus.push(NamedGpu { name, gpu: product.gpu, product: Some(product.name.clone()) });
            }
        }
        Ok(gpus.into_iter().unique().collect())
    }
}
