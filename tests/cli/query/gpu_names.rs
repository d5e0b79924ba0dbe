//! `--gpu` with a product's name. The capabilities are those that nvidia-smi prints.

use itertools::Itertools;

use super::*;

#[test]
fn a_name_is_taken_as_people_and_nvidia_smi_write_it() {
    for (typed, taken_for, arch) in [
        ("4090", "GeForce RTX 4090 (8.9)", "sm_89"),
        ("A10", "A10 (8.6)", "sm_86"),
        ("h~100", "H100 (9.0)", "sm_90"),
        ("NVIDIA~GeForce~RTX~5090", "GeForce RTX 5090 (12.0)", "sm_120"),
        ("rtx4070ti", "GeForce RTX 4070 Ti (8.9)", "sm_89"),
        ("NVIDIA~A100-SXM4-80GB", "A100 (8.0)", "sm_80"),
        ("NVIDIA~H100~80GB~HBM3", "H100 (9.0)", "sm_90"),
        ("Tesla~V100-PCIE-16GB", "Tesla V100 (7.0)", "sm_70"),
        ("GPU~0:~Tesla~T4~(UUID:~GPU-1f2e-90)", "Tesla T4 (7.5)", "sm_75"),
        ("RTX~3050~Ti~Laptop~GPU", "GeForce RTX 3050 Ti (8.6)", "sm_86"),
        ("RTX~3050~A~Laptop~GPU", "GeForce RTX 3050 A (8.9)", "sm_89"),
        ("NVIDIA~RTX~A2000~Laptop~GPU", "RTX A2000 (8.6)", "sm_86"),
        ("RTX~PRO~6000~Blackwell~Max-Q~Workstation~Edition", "6000 Blackwell (12.0)", "sm_120"),
        ("GTX~1070", "GeForce GTX 1070 (6.1)", "sm_61"),
        ("Orin~(nvgpu)", "Jetson AGX Orin (8.7)", "sm_87"),
        ("NVIDIA~GB10", "GB10 (12.1)", "sm_121"),
        ("B300", "B300 (10.3)", "sm_103"),
        ("GTX~750~Ti", "GeForce GTX 750 Ti (5.0)", "sm_50"),
        ("GRID~RTX6000-4Q", "RTX6000 (7.5)", "sm_75"),
        ("GPU~0:~GRID~V100D-32Q~(UUID:~GPU-1f2e-90)", "V100D (7.0)", "sm_70"),
        ("NVIDIA~A100-SXM4-40GB~MIG~1g.5gb", "A100 (8.0)", "sm_80"),
        ("NVIDIA~H100~80GB~HBM3~MIG~1c.3g.40gb+me", "H100 (9.0)", "sm_90"),
    ] {
        let run = query(&format!("--gpu {typed}")).code(0);
        assert!(run.stderr.is_empty() || run.stderr.contains(taken_for), "{}", run.stderr);
        assert_eq!(run.json(), yes(&format!("--gpu {arch}")), "{typed}");
    }
}

#[test]
fn a_shortened_name_gets_a_note_of_what_it_is_taken_for() {
    query("--gpu 4090").code(0).says("is taken for the GeForce RTX 4090 (8.9)");
}

#[test]
fn a_name_with_two_meanings_lists_both() {
    query("--gpu RTX~6000").code(2).says("Quadro RTX 6000 (7.5)").says("Ada Generation (8.9)");
    query("--gpu GTX~860M").code(2).says("(3.0)").says("(5.0)");
    query("--gpu TITAN~X").code(2).says("(5.2)").says("(6.1)");
    query("--gpu 1070").code(2).says("GeForce GTX 1070 (6.1)").says("__CUDA_ARCH__ for 10.7");
}

#[test]
fn a_near_name_is_only_a_hint() {
    query("--gpu RTX~4095").code(2).says("names like it").says("GeForce RTX 4090");
    // Each of these has another chip than the name that it is near to.
    for typed in ["Quadro~4000", "GTX~950~laptop", "M2000~mobile", "NVIDIA", ","] {
        query(&format!("--gpu {typed}")).code(2).says("compute capability");
    }
}

#[test]
fn a_generation_gives_its_gpus_and_a_major_version_gives_none() {
    assert_eq!(yes("--gpu Hopper"), yes("--gpu 9.0"));
    assert_eq!(yes("--gpu ada~lovelace"), yes("--gpu 8.9"));
    query("--gpu Ampere").code(0).says("the GPUs 8.0, 8.6, 8.7");
    query("--gpu 12").code(2).says("did you mean 12.0?");
    query("--gpu 9").code(2).says("did you mean 9.0?");
}

#[test]
fn the_mig_devices_below_a_gpu_are_that_gpu() {
    let listed = "GPU 0: NVIDIA A30 (UUID: GPU-5d5b)\n  MIG 1g.6gb  Device  0: (UUID: MIG-c6d4)\n";
    Scratch::new().exec(PROGRAM, ["query", "--gpu", listed]).code(0).prints("sm_80");
}

#[test]
fn every_name_that_nvidia_lists_gives_its_gpu() {
    const TWO_CHIPS: &str = "RTX 3000;RTX 4000;RTX 5000;GTX 860M;GT 630;GT 705*;GT 720;GT 730;\
        GT 640M LE;GT 720M;GT 730M;GT 740M;710M;820M";
    // NVIDIA's page differs from the chips that pci.ids has for these.
    const BY_CHIP: &str = "910M=3.5;GT 735M=3.5;Quadro M620=5.0;Quadro M3000M=5.2;\
        Quadro M4000M=5.2;Quadro M5000M=5.2;Quadro M5500M=5.2";
    let mut expected = Vec::new();
    for row in facts("gpu-names") {
        // A comma would start the next name.
        let name = row[0].replace(',', " ");
        let short = name.trim_start_matches("GeForce ");
        if TWO_CHIPS.split(';').any(|entry| entry == short) {
            let run = Scratch::new().exec(PROGRAM, ["query", "--gpu", &name]);
            run.code(2).says("more than one GPU").says(&format!("({})", row[1]));
            continue;
        }
        let by_chip =
            BY_CHIP.split(';').find_map(|entry| entry.strip_prefix(short)?.strip_prefix('='));
        let gpu = by_chip.unwrap_or(&row[1]).to_owned();
        expected.push((name, gpu));
    }
    assert_names_give_their_gpus(expected);
}

/// Checks pairs of a product's name and its compute capability, with one query for each capability.
fn assert_names_give_their_gpus(rows: Vec<(String, String)>) {
    for (gpu, names) in rows.into_iter().map(|(name, gpu)| (gpu, name)).into_group_map() {
        let answer = query(&format!("--code 5.0+PTX --gpu {}", names.join(",").replace(' ', "~")));
        let expected = format!("sm_{}", gpu.replace('.', ""));
        assert_eq!(column(&answer.json()["gpus"], "gpu"), [expected], "{names:?}");
    }
}

#[test]
fn gpus_come_as_a_list() {
    let by_number = yes("--code 8.0+PTX --gpu 8.0~9.0");
    assert_eq!(yes("--code 8.0+PTX --gpu H100~PCIe,A100 --gpu 9.0"), by_number);
    no("--code 8.0 --gpu A100,H100", "wrong-gpu", "sm_90");
}

#[test]
fn every_name_of_the_table_finds_itself() {
    let table: toml::Table = read(repo("vendor-td/gpus.toml")).parse().unwrap();
    let mut rows: Vec<(&str, &str)> = Vec::new();
    for (gpu, lists) in &table {
        let lists = ["confirmed", "one_source"].into_iter().filter_map(|key| lists.get(key));
        let names = lists.flat_map(|list| list.as_array().unwrap());
        rows.extend(names.map(|name| (name.as_str().unwrap(), gpu.as_str())));
    }
    let is_once = |name: &str| rows.iter().filter(|row| row.0 == name).count() == 1;
    let once = rows.iter().filter(|row| is_once(row.0));
    assert_names_give_their_gpus(once.map(|row| (row.0.to_owned(), row.1.to_owned())).collect());
}

#[test]
fn names_stay_out_of_the_vendored_crate() {
    assert!(read(repo("generated/docs/gpus.md")).contains("GeForce RTX 4090"));
    assert!(read(repo("generated/docs/archs.md")).contains("| `sm_90a` | Hopper | GH200, H100,"));
    let json = serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    assert_eq!(row(&json, "archs", "sm_101")["generation"], "Blackwell");
    assert_eq!(row(&json, "archs", "sm_103")["products"], serde_json::json!(["B300", "GB300"]));
    assert!(!read(repo("generated/src/lib.rs")).contains("GeForce RTX 4090"));
}
