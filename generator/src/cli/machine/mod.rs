//! The command-line flags that describe the user's GPU, driver and CUDA toolkit: `--gpu`,
//! `--driver`, `--native` and `--cuda`. Several commands share them.

mod gpu;
mod native;
mod toolkit;
#[cfg(feature = "inspect")]
mod typed;

use clap::Args;

pub use self::gpu::{gpus, must_exist};
use self::toolkit::ToolkitName;
use crate::advice::answer::{Machine, Remark, RetiredBoard};
use crate::cli::project::Project;
use crate::model::gpus::Product;
use crate::runtime::{Driver, Table};
use crate::support::diagnostic::Result;

/// The flags that name the GPUs and the driver that the code must run on.
#[derive(Args)]
pub struct Device {
    /// The GPU, by compute capability or name: 8.6, H100, "RTX 4090", or a list
    #[arg(long, value_name = "LIST")]
    gpu: Vec<String>,
    /// The driver that loads the code: 550.54.15, or the CUDA Version that nvidia-smi shows
    #[arg(long, value_name = "V")]
    driver: Option<Driver>,
    /// Ask this machine's NVIDIA tools for whatever the other flags leave open
    #[arg(long)]
    native: bool,
}

/// The `--cuda` flag, which names the CUDA toolkit that builds the code.
#[derive(Args)]
pub struct Toolkit {
    /// The toolkit that builds the code: 12.4, 2.11.0+cu128, nvcc's version line, or the path of a ptxas or nvcc
    #[arg(long, value_name = "V")]
    cuda: Option<ToolkitName>,
}

impl Device {
    /// Whether the GPUs in question are those of the machine that this program runs on.
    #[cfg(feature = "inspect")]
    pub fn is_this_machine(&self) -> bool {
        self.native && self.gpu.is_empty()
    }

    /// Resolves the command-line flags to the GPUs, driver and CUDA toolkit that they describe.
    /// Pass `None` for `toolkit` from a command that has no `--cuda` flag because its input is
    /// already compiled, such as `inspect`.
    pub fn machine(
        &self,
        toolkit: Option<&Toolkit>,
        project: &Project,
        table: &Table,
        warnings: &mut Vec<Remark>,
    ) -> Result<Machine> {
        let mut named: Vec<Product> = Vec::new();
        let gpus = gpu::gpus(&self.gpu, project, table, &mut named)?;
        let cuda = toolkit.and_then(|toolkit| toolkit.cuda.as_ref());
        let cuda = cuda.map(|name| name.version(table)).transpose()?;
        let on_arm = named
            .iter()
            .filter(|product| product.is_on_arm)
            .map(|product| product.name.clone())
            .collect();
        let retired_boards = self.retired_boards(&named, project, table)?;
        let mut machine = Machine { gpus, driver: self.driver, cuda, on_arm, retired_boards };
        if self.native {
            native::complete(&mut machine, toolkit, warnings)?;
        }
        Ok(machine)
    }

    /// The boards that get no new CUDA, among the products that were `named` and the GPUs that were
    /// given by compute capability. A generation, such as `Pascal`, is not taken to mean its Jetson.
    fn retired_boards(
        &self,
        named: &[Product],
        project: &Project,
        table: &Table,
    ) -> Result<Vec<RetiredBoard>> {
        let mut boards = named.to_vec();
        for gpu in gpu::capabilities(&self.gpu, table) {
            if table.arch(gpu).is_some_and(|info| info.tegra) {
                let products = project.products()?.all.into_iter();
                boards.extend(products.filter(|board| board.gpu == gpu && board.is_best_known));
            }
        }
        let retired = |board: Product| {
            Some(RetiredBoard { last_cuda: board.last_cuda?, name: board.name, gpu: board.gpu })
        };
        Ok(boards.into_iter().filter_map(retired).collect())
    }
}
