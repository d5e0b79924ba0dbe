//! Every mistake about an arch, a PTX version, an instruction or a toolkit that the real tools can
//! be made to complain of. Each function gives the lines that one tool printed,
//! with the command that drew them.

use std::path::PathBuf;

use itertools::Itertools;
use regex_lite::Regex;

use super::retry::{Attempt, Message};
use super::*;

const PTXAS: [(&str, &str); 3] = [("11.8", "7.8"), ("12.9", "8.8"), ("13.5", "9.5")];
const MISSPELT: [&str; 10] = [
    "86",
    "8.6",
    "sm86",
    "sm_8.6",
    "sm_86+PTX",
    "sm_86-real",
    "sm_",
    "sm_native",
    "sm_86a",
    "sm_99",
];

pub struct Mistakes {
    pub scratch: Scratch,
    /// Of a grid of mistakes, every `step`th is made.
    pub step: usize,
}

fn archs() -> Vec<String> {
    let facts: Value = serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    let name = |row: &Value| row["name"].as_str().unwrap().to_owned();
    facts["archs"].as_array().unwrap().iter().map(name).collect()
}

fn names() -> Vec<String> {
    archs().into_iter().chain(MISSPELT.map(String::from)).collect()
}

impl Mistakes {
    fn run(&self, program: impl Into<PathBuf>, arguments: &str) -> Vec<Message> {
        Attempt::new(&self.scratch, program.into(), arguments).messages(&self.scratch)
    }

    fn write_ptx(&self, version: &str, target: &str, code: &str) {
        let registers =
            ".reg .pred p<4>; .reg .b8 b<4>; .reg .b16 h<4>; .reg .b32 r<16>; .reg .b64 d<4>;";
        let wide = if code.contains("q0") { ".reg .b128 q<4>;" } else { "" };
        let kernel = format!(".visible .entry k() {{ {registers} {wide} {code} ret; }}");
        let head = format!(".version {version}\n.target {target}\n.address_size 64");
        self.scratch.write("k.ptx", format!("{head}\n{kernel}"));
    }

    pub fn ptxas(&self) -> Vec<Message> {
        let instructions: toml::Table = read(repo("vendor-td/instructions.toml")).parse().unwrap();
        let mut lines = Vec::new();
        for (cuda, newest) in PTXAS {
            let mut assemble = |version: &str, target: &str, gpu: &str, code: &str| {
                self.write_ptx(version, target, code);
                let program = tool(&format!("ptxas-{cuda}/ptxas"));
                lines.extend(self.run(program, &format!("-arch {gpu} k.ptx")));
            };
            for (target, gpu) in archs().iter().cartesian_product(&archs()).step_by(self.step) {
                assemble(newest, target, gpu, "");
            }
            for name in names() {
                assemble(newest, "sm_75", &name, "");
                assemble("6.0", &name, "sm_90", "");
            }
            for version in ["1.0", "7.9", "8.8", "9.5", "10.0"] {
                assemble(version, "sm_75", "sm_75", "");
            }
            let floors = [
                ("4.0", "sm_50", "sm_75"),
                ("6.3", "sm_75", "sm_75"),
                (newest, "sm_75", "sm_75"),
                ("7.8", "sm_90", "sm_90"),
                (newest, "sm_90", "sm_90"),
                ("8.6", "sm_100a", "sm_100a"),
                (newest, "sm_100f", "sm_103"),
                (newest, "sm_90", "sm_120"),
                (newest, "sm_120", "sm_120"),
                (newest, "sm_120a", "sm_120a"),
            ];
            let cases = instructions.values().cartesian_product(floors).step_by(self.step);
            for (entry, (version, target, gpu)) in cases {
                assemble(version, target, gpu, entry["ptx"].as_str().unwrap());
            }
        }
        lines
    }

    pub fn nvcc(&self) -> Vec<Message> {
        self.scratch.write("k.cu", "");
        let mut options = Vec::new();
        for name in names() {
            let compute = name.replace("sm", "compute");
            options.push(format!("-arch={name}"));
            options.push(format!("-gencode arch={compute},code={name}"));
            options.push(format!("-gencode arch=compute_75,code={name}"));
        }
        for (first, second) in archs().iter().cartesian_product(&archs()).step_by(self.step) {
            options.push(format!("-gencode arch={},code={second}", first.replace("sm", "compute")));
        }
        options.extend(
            [
                "-gencode arch=sm_80,code=sm_80",
                "-gencode arch=compute_80",
                "-gencode code=sm_80",
                "-gencode arch=compute_80,code=compute_90",
                "-arch=sm_80 -code=sm_80",
                "-arch=sm_80 -arch=sm_90",
                "-code=sm_80",
                "-arch=native",
                "-arch=all -code=sm_80",
                "-arch=all -gencode arch=compute_80,code=sm_80",
                "-gencode arch=compute_100f,code=sm_100 -gencode arch=compute_100,code=sm_100",
                "-gencode arch=compute_100f,code=sm_100f -gencode arch=compute_100,code=sm_100",
                "--ptx -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90",
            ]
            .map(String::from),
        );
        let mut lines = Vec::new();
        for (nvcc, option) in
            ["nvcc-12.9/bin/nvcc", "nvcc-13.5/nvcc"].iter().cartesian_product(&options)
        {
            let phase = if option.starts_with("--ptx") { "" } else { "-c " };
            lines.extend(self.run(tool(nvcc), &format!("--dryrun {phase}k.cu {option}")));
        }
        // A dry run prints each of its steps.
        lines.retain(|line| !line.text.starts_with("#$"));
        lines
    }

    pub fn nvlink(&self) -> Vec<Message> {
        let mut lines = Vec::new();
        for ((cuda, newest), target) in PTXAS.into_iter().cartesian_product(["sm_75", "sm_90"]) {
            self.write_ptx(newest, target, "");
            let arguments = ["-c", "-arch", target, "k.ptx", "-o", "k.cubin"];
            self.scratch.exec(tool(&format!("ptxas-{cuda}/ptxas")), arguments).code(0);
            let image =
                format!("--create=k.fatbin --image3=kind=elf,sm={},file=k.cubin", &target[3..]);
            self.run(tool("nvcc-12.9/bin/fatbinary"), &image);
            for (name, file) in
                names().iter().cartesian_product(["k.cubin", "k.fatbin"]).step_by(self.step)
            {
                lines.extend(self.run(
                    tool("nvcc-12.9/bin/nvlink"),
                    &format!("-arch={name} {file} -o out.cubin"),
                ));
            }
        }
        lines
    }

    pub fn nvrtc(&self) -> Vec<Message> {
        let kernels = [
            "__global__ void k() {}",
            "__global__ void __cluster_dims__(2, 1, 1) k() {}",
            "__global__ void __launch_bounds__(32, 1, 2) k() {}",
            "__global__ void k(int *p) { *p = __reduce_add_sync(1, 1); }",
            "__global__ void k(float2 *p) { atomicAdd(p, *p); }",
            "__global__ void k(int *p) { *p = __nv_atomic_load_n(p, 0, __NV_THREAD_SCOPE_CLUSTER); }",
            "__global__ void k(__float128 *p) { *p *= *p; }",
            "__global__ void k() { asm(\"wgmma.fence.sync.aligned;\"); }",
        ];
        self.scratch.write("nvrtc.py", read(fixture("explain/nvrtc.py")));
        let cases = names().into_iter().step_by(self.step).map(|name| (kernels[0], name));
        let mut lines = Vec::new();
        for (kernel, name) in cases.chain(kernels.map(|kernel| (kernel, "sm_75".to_owned()))) {
            self.scratch.write("k.cu", kernel);
            let wide = if kernel.contains("128") { " --device-float128" } else { "" };
            lines.extend(self.run("python3", &format!("nvrtc.py k.cu -arch={name}{wide}")));
        }
        lines
    }

    pub fn clang(&self) -> Vec<Message> {
        let clang = tool("clang-23/bin/clang-23");
        self.scratch.write("k.c", "");
        self.scratch.write("k.cu", "__attribute__((global, launch_bounds(32, 1, 2))) void k() {}");
        let device = "-x cuda --cuda-device-only -nocudainc -nocudalib -S k.cu";
        let mut options = Vec::new();
        for name in names().iter().step_by(self.step).map(String::as_str).chain(["sm_99", "sm_35"])
        {
            options.push(format!("--target=nvptx64 -S k.c -march={name}"));
            options.push(format!("-cc1 -triple nvptx64 -S k.c -target-cpu {name}"));
            options.push(format!("{device} --offload-arch={name}"));
            for version in ["8000", "11080", "13000", "13050", "14000"] {
                let root = format!("cuda-{version}");
                self.scratch.write(
                    format!("{root}/include/cuda.h"),
                    format!("#define CUDA_VERSION {version}\n"),
                );
                for file in ["bin/ptxas", "lib64/none", "nvvm/libdevice/libdevice.10.bc"] {
                    self.scratch.write(format!("{root}/{file}"), "");
                }
                options
                    .push(format!("-x cuda -### -c k.cu --cuda-path={root} --offload-arch={name}"));
            }
        }
        options.push(format!("{device} --offload-arch=sm_120 --cuda-feature=+ptx99"));
        options.push(format!("{device} --offload-arch=sm_120 --cuda-feature=+ptx70"));
        self.write_builtin_calls();
        for (arch, ptx) in
            [("sm_50", 42), ("sm_75", 63), ("sm_90", 78), ("sm_120a", 87), ("sm_90a", 93)]
        {
            let target = format!("-target-cpu {arch} -target-feature +ptx{ptx}");
            options.push(format!("-cc1 -triple nvptx64 -emit-llvm builtins.c {target}"));
        }
        options.iter().flat_map(|option| self.run(&clang, option)).collect()
    }

    /// Writes `builtins.c`, which calls each of clang's NVVM builtins that takes zeros.
    fn write_builtin_calls(&self) {
        let library = std::fs::read(tool("clang-23/lib/libclang-cpp.so.23.1")).unwrap();
        let is_name = |text: &&str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let strings = library.split(|byte| *byte == 0).filter(|text| text.starts_with(b"__nvvm_"));
        let names = strings.filter_map(|text| str::from_utf8(text).ok()).filter(is_name);
        let mut calls = names.unique().map(|name| (name, 0)).collect_vec();
        let errors = |calls: &[(&str, usize)], pattern: &str| {
            let call = |(name, count): &(&str, usize)| {
                format!("void call{name}(void) {{ {name}({}); }}", vec!["0"; *count].join(", "))
            };
            self.scratch.write("builtins.c", calls.iter().map(call).join("\n"));
            let options = "-cc1 -triple nvptx64 -fsyntax-only -fno-caret-diagnostics builtins.c";
            let pattern = Regex::new(&format!(r"^builtins.c:(\d+):\d+: error: {pattern}")).unwrap();
            let lines = self.run(tool("clang-23/bin/clang-23"), options);
            let found = lines.iter().filter_map(|line| pattern.captures(&line.text));
            found
                .map(|found| (found[1].parse::<usize>().unwrap() - 1, found[2].to_owned()))
                .collect_vec()
        };
        for (index, count) in errors(&calls, r"too few.* expected (\d+)") {
            calls[index].1 = count.parse().unwrap();
        }
        for (index, _) in errors(&calls, "()").into_iter().dedup().collect_vec().into_iter().rev() {
            calls.remove(index);
        }
        assert!(errors(&calls, "()").is_empty() && calls.len() > 500);
    }

    pub fn llc(&self) -> Vec<Message> {
        let instructions: toml::Table = read(repo("vendor-td/instructions.toml")).parse().unwrap();
        let calls = instructions.values().filter_map(|entry| entry.get("ir")?.as_str());
        let of_ir_itself = [
            "%x = alloca i8, i32 %r\nstore volatile ptr %x, ptr %p",
            "%x = call ptr @llvm.stacksave()\nstore volatile ptr %x, ptr %p",
            "%x = load atomic i32, ptr %p acquire, align 4",
            "store atomic i32 0, ptr %p seq_cst, align 4",
            "fence syncscope(\"cluster\") seq_cst",
            "%x = atomicrmw xchg ptr %p, i128 1 monotonic, align 16",
            "%x = cmpxchg ptr %p, i32 0, i32 1 syncscope(\"cluster\") acquire acquire",
            "%x = addrspacecast ptr addrspace(7) %c to ptr\nstore volatile ptr %x, ptr %p",
        ];
        let bodies = calls.step_by(self.step).chain(of_ir_itself).collect_vec();
        let mut lines = Vec::new();
        for major in [19, 21, 22] {
            let mut compile = |body: &str, rest: &str, options: &str| {
                let parameters = "i32 %r, i64 %d, bfloat %a, float %f, double %w, <2 x half> %h, \
                    <2 x bfloat> %b, ptr %p, ptr addrspace(1) %g, ptr addrspace(3) %s, \
                    ptr addrspace(6) %t, ptr addrspace(7) %c";
                self.scratch.write(
                    "k.ll",
                    format!("define void @k({parameters}) {{\n{body}\nret void }}\n{rest}"),
                );
                let llc = tool(&format!("llvm-{major}/bin/llc"));
                lines.extend(self.run(llc, &format!("-mtriple=nvptx64 -O0 k.ll {options}")));
            };
            for name in names().iter().step_by(self.step) {
                compile("", "", &format!("-mcpu={name} -mattr=+ptx60"));
            }
            compile("", "", "-mattr=+ptx99,+sm_99");
            compile("", "@other = alias void (), ptr @k", "-mcpu=sm_30");
            for body in &bodies {
                compile(body, "", "-mcpu=sm_30");
            }
        }
        lines
    }

    pub fn rustc(&self) -> Vec<Message> {
        let mut options =
            vec!["-Ctarget-feature=+ptx99,+ptx90,+ptx32,+sm_99,+sm_35,+sm_90".to_owned()];
        options
            .extend(names().iter().step_by(self.step).map(|name| format!("-Ctarget-cpu={name}")));
        let cases = ["1.86", "1.96"].into_iter().cartesian_product(&options);
        let lines = cases.flat_map(|(version, option)| {
            let rustc = tool(&format!("rust-{version}/bin/rustc"));
            self.run(rustc, &format!("--print cfg --target nvptx64-nvidia-cuda {option}"))
        });
        lines.collect()
    }

    /// Every error of CUDA's runtime: its number, its name and its sentence.
    pub fn runtime_errors(&self) -> Vec<(String, String, String)> {
        let runtime = wheel("nvidia_cuda_runtime-13");
        let mut python = self.scratch.command("python3");
        let run = Run::of(python.arg(fixture("explain/cudart.py")).arg(runtime)).code(0);
        let parts = |line: &str| line.splitn(3, ' ').map(String::from).collect_tuple().unwrap();
        run.stdout.lines().map(parts).collect()
    }

    /// The runtime's errors about images, PTX and drivers, each by its name and by its sentence.
    pub fn runtime(&self) -> Vec<Message> {
        let is_ours = Regex::new("(?i)image|ptx|jit|driver|compat|function$|symbol not").unwrap();
        let mut texts = Vec::new();
        for (_, name, sentence) in self.runtime_errors() {
            if is_ours.is_match(&format!("{name} {sentence}")) {
                texts.push(format!("error {name}"));
                texts.push(format!("error: {sentence} ({})", name.replace("cudaError", "")));
            }
        }
        texts.into_iter().map(Message::without_command).collect()
    }

    pub fn cmake(&self) -> Vec<Message> {
        let project = "cmake_minimum_required(VERSION 3.24)\nproject(k CUDA)\n";
        self.scratch.write("CMakeLists.txt", project);
        let mut messages = Vec::new();
        for (index, list) in ["", "8.6", "sm_86", "86+PTX", "Ampere", "86,90"].iter().enumerate() {
            let arguments = format!("-B build{index} -DCMAKE_CUDA_ARCHITECTURES={list}");
            messages.extend(self.run("cmake", &arguments));
        }
        messages
    }
}
