// The NVPTX facts of llvmorg-18.1.8. Do not edit: `cargo xtask vendor llvmorg-18.1.8` writes this file.
// Read from the files whose hashes are at the end.
// Seal: eba079db6f215e1941218ea10d080970f8664ac221f9cb318d1a0676678171bf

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
def ptx32 : SubtargetFeature<"ptx32", "Use PTX version 32", []>;
def ptx40 : SubtargetFeature<"ptx40", "Use PTX version 40", []>;
def ptx41 : SubtargetFeature<"ptx41", "Use PTX version 41", []>;
def ptx42 : SubtargetFeature<"ptx42", "Use PTX version 42", []>;
def ptx43 : SubtargetFeature<"ptx43", "Use PTX version 43", []>;
def ptx50 : SubtargetFeature<"ptx50", "Use PTX version 50", []>;
def ptx60 : SubtargetFeature<"ptx60", "Use PTX version 60", []>;
def ptx61 : SubtargetFeature<"ptx61", "Use PTX version 61", []>;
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

def : FeatgenFile<"clang/lib/Driver/ToolChains/Cuda.cpp", "5540015298b901c33d406fea68673e6754e30c10e0ed81d59232eba980f84890">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTX.td", "6ac828c14c3ed0b914382faeb9f40e84f7835e7213c56dc4e7caa81aab34529a">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrFormats.td", "c428652d9c512bfc3572e6478583c8105d2b2daa10cd696f452f752ba39c866f">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrInfo.td", "92af0f6a7a0e3b87c42b359e0ae8b901e2890de9f956cf53d832770716d84acd">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXIntrinsics.td", "13bb09c2f06f48e8335dc85c7c9c1413f7e8456d6a70b54abad405041d5b584d">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXRegisterInfo.td", "8b18ec75795a8dc37436c84f3911847da0d164f40cbf06a3e2fe73d53e57ccd7">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXSubtarget.cpp", "76e458eabf513d7d3b7b3ce3f2dacb87450e9fb1db59a8f6ced515e62116e03e">;

def : FeatgenRelease<"llvmorg-18.1.8", "source">;
