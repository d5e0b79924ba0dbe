// The NVPTX facts of llvmorg-21.1.0. Do not edit: `cargo xtask vendor llvmorg-21.1.0` writes this file.
// Read from the files whose hashes are at the end.
// Seal: 72409e947f446296044b8d829cbbbb07c3dd53b43f0895d57962ddef1b526c83

class SubtargetFeature<string n, string d, list<SubtargetFeature> i> {
  string Name = n; string FieldName = ""; string Value = ""; string Desc = d;
  list<SubtargetFeature> Implies = i;
}
class Processor<string n, list<SubtargetFeature> f> { string Name = n; list<SubtargetFeature> Features = f; }
class ProcessorAlias<string n, string a> { string Name = n; string Alias = a; }
class FeatgenMinimumPtx<string a, string p> { string Arch = a; string Ptx = p; }
class FeatgenTooOldPtx<string e> { string Effect = e; }
class FeatgenClangPtx<string c, string p> { string Cuda = c; string Ptx = p; }
class FeatgenWarning<string m> { string Message = m; }
class FeatgenFile<string p, string s> { string Path = p; string Sha256 = s; }
class FeatgenRelease<string t, string o> { string Tag = t; string Origin = o; }

def sm_20 : SubtargetFeature<"sm_20", "Target SM 20", []>;
def sm_21 : SubtargetFeature<"sm_21", "Target SM 21", []>;
def sm_30 : SubtargetFeature<"sm_30", "Target SM 30", []>;
def sm_32 : SubtargetFeature<"sm_32", "Target SM 32", []>;
def sm_35 : SubtargetFeature<"sm_35", "Target SM 35", []>;
def sm_37 : SubtargetFeature<"sm_37", "Target SM 37", []>;
def sm_50 : SubtargetFeature<"sm_50", "Target SM 50", []>;
def sm_52 : SubtargetFeature<"sm_52", "Target SM 52", []>;
def sm_53 : SubtargetFeature<"sm_53", "Target SM 53", []>;
def sm_60 : SubtargetFeature<"sm_60", "Target SM 60", []>;
def sm_61 : SubtargetFeature<"sm_61", "Target SM 61", []>;
def sm_62 : SubtargetFeature<"sm_62", "Target SM 62", []>;
def sm_70 : SubtargetFeature<"sm_70", "Target SM 70", []>;
def sm_72 : SubtargetFeature<"sm_72", "Target SM 72", []>;
def sm_75 : SubtargetFeature<"sm_75", "Target SM 75", []>;
def sm_80 : SubtargetFeature<"sm_80", "Target SM 80", []>;
def sm_86 : SubtargetFeature<"sm_86", "Target SM 86", []>;
def sm_87 : SubtargetFeature<"sm_87", "Target SM 87", []>;
def sm_89 : SubtargetFeature<"sm_89", "Target SM 89", []>;
def sm_90 : SubtargetFeature<"sm_90", "Target SM 90", []>;
def sm_90a : SubtargetFeature<"sm_90a", "Target SM 90a", []>;
def sm_100 : SubtargetFeature<"sm_100", "Target SM 100", []>;
def sm_100a : SubtargetFeature<"sm_100a", "Target SM 100a", []>;
def sm_100f : SubtargetFeature<"sm_100f", "Target SM 100f", []>;
def sm_101 : SubtargetFeature<"sm_101", "Target SM 101", []>;
def sm_101a : SubtargetFeature<"sm_101a", "Target SM 101a", []>;
def sm_101f : SubtargetFeature<"sm_101f", "Target SM 101f", []>;
def sm_103 : SubtargetFeature<"sm_103", "Target SM 103", []>;
def sm_103a : SubtargetFeature<"sm_103a", "Target SM 103a", []>;
def sm_103f : SubtargetFeature<"sm_103f", "Target SM 103f", []>;
def sm_120 : SubtargetFeature<"sm_120", "Target SM 120", []>;
def sm_120a : SubtargetFeature<"sm_120a", "Target SM 120a", []>;
def sm_120f : SubtargetFeature<"sm_120f", "Target SM 120f", []>;
def sm_121 : SubtargetFeature<"sm_121", "Target SM 121", []>;
def sm_121a : SubtargetFeature<"sm_121a", "Target SM 121a", []>;
def sm_121f : SubtargetFeature<"sm_121f", "Target SM 121f", []>;
def ptx32 : SubtargetFeature<"ptx32", "Use PTX version 32", []>;
def ptx40 : SubtargetFeature<"ptx40", "Use PTX version 40", []>;
def ptx41 : SubtargetFeature<"ptx41", "Use PTX version 41", []>;
def ptx42 : SubtargetFeature<"ptx42", "Use PTX version 42", []>;
def ptx43 : SubtargetFeature<"ptx43", "Use PTX version 43", []>;
def ptx50 : SubtargetFeature<"ptx50", "Use PTX version 50", []>;
def ptx60 : SubtargetFeature<"ptx60", "Use PTX version 60", []>;
def ptx61 : SubtargetFeature<"ptx61", "Use PTX version 61", []>;
def ptx62 : SubtargetFeature<"ptx62", "Use PTX version 62", []>;
def ptx63 : SubtargetFeature<"ptx63", "Use PTX version 63", []>;
def ptx64 : SubtargetFeature<"ptx64", "Use PTX version 64", []>;
def ptx65 : SubtargetFeature<"ptx65", "Use PTX version 65", []>;
def ptx70 : SubtargetFeature<"ptx70", "Use PTX version 70", []>;
def ptx71 : SubtargetFeature<"ptx71", "Use PTX version 71", []>;
def ptx72 : SubtargetFeature<"ptx72", "Use PTX version 72", []>;
def ptx73 : SubtargetFeature<"ptx73", "Use PTX version 73", []>;
def ptx74 : SubtargetFeature<"ptx74", "Use PTX version 74", []>;
def ptx75 : SubtargetFeature<"ptx75", "Use PTX version 75", []>;
def ptx76 : SubtargetFeature<"ptx76", "Use PTX version 76", []>;
def ptx77 : SubtargetFeature<"ptx77", "Use PTX version 77", []>;
def ptx78 : SubtargetFeature<"ptx78", "Use PTX version 78", []>;
def ptx80 : SubtargetFeature<"ptx80", "Use PTX version 80", []>;
def ptx81 : SubtargetFeature<"ptx81", "Use PTX version 81", []>;
def ptx82 : SubtargetFeature<"ptx82", "Use PTX version 82", []>;
def ptx83 : SubtargetFeature<"ptx83", "Use PTX version 83", []>;
def ptx84 : SubtargetFeature<"ptx84", "Use PTX version 84", []>;
def ptx85 : SubtargetFeature<"ptx85", "Use PTX version 85", []>;
def ptx86 : SubtargetFeature<"ptx86", "Use PTX version 86", []>;
def ptx87 : SubtargetFeature<"ptx87", "Use PTX version 87", []>;
def ptx88 : SubtargetFeature<"ptx88", "Use PTX version 88", []>;

def : Processor<"sm_20", [sm_20, ptx32]>;
def : Processor<"sm_21", [sm_21, ptx32]>;
def : Processor<"sm_30", [sm_30]>;
def : Processor<"sm_32", [sm_32, ptx40]>;
def : Processor<"sm_35", [sm_35, ptx32]>;
def : Processor<"sm_37", [sm_37, ptx41]>;
def : Processor<"sm_50", [sm_50, ptx40]>;
def : Processor<"sm_52", [sm_52, ptx41]>;
def : Processor<"sm_53", [sm_53, ptx42]>;
def : Processor<"sm_60", [sm_60, ptx50]>;
def : Processor<"sm_61", [sm_61, ptx50]>;
def : Processor<"sm_62", [sm_62, ptx50]>;
def : Processor<"sm_70", [sm_70, ptx60]>;
def : Processor<"sm_72", [sm_72, ptx61]>;
def : Processor<"sm_75", [sm_75, ptx63]>;
def : Processor<"sm_80", [sm_80, ptx70]>;
def : Processor<"sm_86", [sm_86, ptx71]>;
def : Processor<"sm_87", [sm_87, ptx74]>;
def : Processor<"sm_89", [sm_89, ptx78]>;
def : Processor<"sm_90", [sm_90, ptx78]>;
def : Processor<"sm_90a", [sm_90a, ptx80]>;
def : Processor<"sm_100", [sm_100, ptx86]>;
def : Processor<"sm_100a", [sm_100a, ptx86]>;
def : Processor<"sm_100f", [sm_100f, ptx88]>;
def : Processor<"sm_101", [sm_101, ptx86]>;
def : Processor<"sm_101a", [sm_101a, ptx86]>;
def : Processor<"sm_101f", [sm_101f, ptx88]>;
def : Processor<"sm_103", [sm_103, ptx88]>;
def : Processor<"sm_103a", [sm_103a, ptx88]>;
def : Processor<"sm_103f", [sm_103f, ptx88]>;
def : Processor<"sm_120", [sm_120, ptx87]>;
def : Processor<"sm_120a", [sm_120a, ptx87]>;
def : Processor<"sm_120f", [sm_120f, ptx88]>;
def : Processor<"sm_121", [sm_121, ptx88]>;
def : Processor<"sm_121a", [sm_121a, ptx88]>;
def : Processor<"sm_121f", [sm_121f, ptx88]>;

def : FeatgenClangPtx<"older", "4.2">;
def : FeatgenClangPtx<"9.0", "6.0">;
def : FeatgenClangPtx<"9.1", "6.1">;
def : FeatgenClangPtx<"9.2", "6.1">;
def : FeatgenClangPtx<"10.0", "6.3">;
def : FeatgenClangPtx<"10.1", "6.4">;
def : FeatgenClangPtx<"10.2", "6.5">;
def : FeatgenClangPtx<"11.0", "7.0">;
def : FeatgenClangPtx<"11.1", "7.1">;
def : FeatgenClangPtx<"11.2", "7.2">;
def : FeatgenClangPtx<"11.3", "7.3">;
def : FeatgenClangPtx<"11.4", "7.4">;
def : FeatgenClangPtx<"11.5", "7.5">;
def : FeatgenClangPtx<"11.6", "7.6">;
def : FeatgenClangPtx<"11.7", "7.7">;
def : FeatgenClangPtx<"11.8", "7.8">;
def : FeatgenClangPtx<"12.0", "8.0">;
def : FeatgenClangPtx<"12.1", "8.1">;
def : FeatgenClangPtx<"12.2", "8.2">;
def : FeatgenClangPtx<"12.3", "8.3">;
def : FeatgenClangPtx<"12.4", "8.4">;
def : FeatgenClangPtx<"12.5", "8.5">;
def : FeatgenClangPtx<"12.6", "8.5">;
def : FeatgenClangPtx<"12.8", "8.7">;

def : FeatgenFile<"clang/lib/Driver/ToolChains/Cuda.cpp", "808e89caef6b6c3ba73be3fa61b72392d3f3862d5fd581f08bc28c3801389ff9">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTX.td", "7773bddd41b436d7ca125785b776d07d3b1cb9071b47c268c34000613bb28bc1">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrFormats.td", "5d622e1cec7eadfc12766c6321f65dda331de5aa04bbbc17797b076dad511ee2">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrInfo.td", "47a1cc386605a9dd0c7fc6b5307ba482e2539465e953b80dad2e934709c7a653">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXIntrinsics.td", "9741e0989f3613818acc944620f80a219538e7cfd6f804b62f5ccccdc70da95e">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXRegisterInfo.td", "d1219ea3626cfd30b6c1758ecd12b55a43c8c20fca65737d3b1f8b419158adb9">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXSubtarget.cpp", "fae2872a268d98f1145b18b974da3405d5b2cfed9453b72cfbdbc6646573944d">;

def : FeatgenRelease<"llvmorg-21.1.0", "source">;
