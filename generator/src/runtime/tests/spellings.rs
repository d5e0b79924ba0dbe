//! The ways in which archs and versions are written.

use super::*;

/// Each of the `|`-separated spellings must read as `expected`, in either case and with spaces.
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
    refuses::<DriverVersion>(&["12.4", "12040", "550.", "550.1.2.3"]);
}
