//! Tests the parsing and printing of architectures and of PTX, CUDA, driver and LLVM versions in
//! all their accepted notations.

use std::fmt;

use super::*;

/// Asserts that each of the `|`-separated strings in `spellings` parses to a value that displays as
/// `expected`. Each is also tried in lower case, and in upper case with surrounding whitespace.
#[track_caller]
pub fn reads<T: FromStr<Err = ParseError> + fmt::Display>(spellings: &str, expected: &str) {
    for spelling in spellings.split('|') {
        let padded = format!(" {}\t", spelling.to_uppercase());
        for text in [spelling, &padded, &spelling.to_lowercase()] {
            let read = text.parse::<T>().map(|value| value.to_string());
            assert_eq!(read.as_deref(), Ok(expected), "{text:?}");
        }
    }
}

#[track_caller]
pub fn refuses<T: FromStr>(texts: &[&str]) {
    for text in texts {
        assert!(text.parse::<T>().is_err(), "{text:?}");
    }
}

#[test]
fn archs_are_read() {
    reads::<Arch>("SM90|sm90|compute_90|lto_90|90|9.0|90-real|9.0+PTX|9.0 + PTX", "sm_90");
    reads::<Arch>("sm_120f|120f-virtual|12.0f", "sm_120f");
    reads::<Arch>("9.0a|90a", "sm_90a");
    refuses::<Arch>(&["", "9", "8.10", "sm_90b", "sm_090", "-90", "99999", "sm_é"]);
    assert_eq!(list(" 7.0 + PTX;sm_80, 90a  12.0;"), list("70 80 90a 120"));
}

#[test]
fn ptx_versions_are_read() {
    reads::<PtxVersion>("+ptx87|ptx87|8.7|87|PTX 8.7", "8.7");
    reads::<PtxVersion>("ptx100", "10.0");
    refuses::<PtxVersion>(&["8", "8.70", "-ptx87"]);
}

#[test]
fn toolkits_are_read() {
    reads::<CudaVersion>("12.4|12.4.1|12040|V12.4.131|cu124|12.4 Update 1|CUDA 12.4", "12.4");
    reads::<CudaVersion>("cu92|9020", "9.2");
    reads::<CudaVersion>("12.10|12100", "12.10");
    refuses::<CudaVersion>(&["12", "124", "cu12", "12.4.x", "12.4 beta", "550.54.15"]);
}

#[test]
fn drivers_are_read() {
    reads::<DriverVersion>("550.54.15", "550.54.15");
    reads::<DriverVersion>("550|r550", "550");
    reads::<DriverVersion>("560.28.3", "560.28.03");
    reads::<DriverVersion>("32.0.15.6094|560.94", "560.94");
    reads::<DriverVersion>("535.104.05-0ubuntu1|535.104.05-1.el9", "535.104.05");
    refuses::<DriverVersion>(&["12.4", "12040", "550.", "550.1.2.3", "550.54-560.28"]);
    refuses::<Driver>(&["12", "36.4", "N/A", "Cuda compilation tools, release 12.4, V12.4.131"]);
}

#[test]
fn the_whole_output_of_a_tool_is_read() {
    let sample = |name: &str| {
        std::fs::read_to_string(format!("{ROOT}/tests/fixtures/tool-output/{name}.txt")).unwrap()
    };
    assert_eq!(sample("nvcc").parse(), Ok(CudaVersion::new(12, 9)));
    assert_eq!(llvm_major(&sample("llc")), Ok(22));
    assert_eq!(llvm_major(&sample("rustc")), Ok(22));
    for (name, number, cuda) in [("smi", "550.54.15", "12.4"), ("smi-610", "610.43.02", "13.3")] {
        let driver: Driver = sample(name).parse().unwrap();
        assert_eq!(driver.number(), number.parse().ok());
        assert_eq!(driver.cuda(), cuda.parse().ok());
        assert_eq!(sample(name).parse(), number.parse::<DriverVersion>());
        // The output of nvidia-smi must not parse as a CUDA toolkit version. Its "CUDA Version"
        // describes the driver, though users often mistake it for the toolkit's.
        assert!(sample(name).parse::<CudaVersion>().is_err());
    }
    assert!(llvm_major("Apple clang version 17.0.0 (clang-1700.0.13.5)").is_err());
}

#[test]
fn versions_are_made_from_integers() {
    assert_eq!(CudaVersion::from_number(12080), Some(CudaVersion::new(12, 8)));
    assert_eq!(CudaVersion::from_number(128), None);
    assert_eq!(Arch::from_capability(12, 1), "sm_121".parse().ok());
    assert_eq!(Arch::from_capability(8, 60), None);
    assert_eq!(PtxVersion::from_parts(8, 7), "8.7".parse().ok());
    assert_eq!(PtxVersion::from_parts(u32::MAX, 0), None);
}

#[test]
fn every_value_is_padded() {
    let arch = list("90a")[0];
    let values: [&dyn fmt::Display; 8] = [
        &arch,
        &arch.spelled(Spelling::Cmake),
        &PtxVersion::new(87),
        &CudaVersion::new(12, 4),
        &DriverVersion::new(570, Some(26), None),
        &"12.4".parse::<Driver>().unwrap(),
        &"-ptx80".parse::<FeatureFlag>().unwrap(),
        &Code::ptx(arch),
    ];
    for value in values {
        let text = value.to_string();
        assert_eq!(format!("{value:14}|{value:*>14}"), format!("{text:14}|{text:*>14}"));
        assert_eq!(format!("{value:^14}"), format!("{text:^14}"));
    }
}
