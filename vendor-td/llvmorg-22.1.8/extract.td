// The NVPTX facts of llvmorg-22.1.8. Do not edit: `cargo xtask vendor llvmorg-22.1.8` writes this file.
// Read from the files whose hashes are at the end.
// Seal: d2f7469c2a52696f48b1497d2d86862477b3fc348007f3bf578242f99a871066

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
def sm_88 : SubtargetFeature<"sm_88", "Target SM 88", []>;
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
def sm_110 : SubtargetFeature<"sm_110", "Target SM 110", []>;
def sm_110a : SubtargetFeature<"sm_110a", "Target SM 110a", []>;
def sm_110f : SubtargetFeature<"sm_110f", "Target SM 110f", []>;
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
def ptx90 : SubtargetFeature<"ptx90", "Use PTX version 90", []>;

def : Processor<"sm_20", [sm_20]>;
def : Processor<"sm_21", [sm_21]>;
def : Processor<"sm_30", [sm_30]>;
def : Processor<"sm_32", [sm_32]>;
def : Processor<"sm_35", [sm_35]>;
def : Processor<"sm_37", [sm_37]>;
def : Processor<"sm_50", [sm_50]>;
def : Processor<"sm_52", [sm_52]>;
def : Processor<"sm_53", [sm_53]>;
def : Processor<"sm_60", [sm_60]>;
def : Processor<"sm_61", [sm_61]>;
def : Processor<"sm_62", [sm_62]>;
def : Processor<"sm_70", [sm_70]>;
def : Processor<"sm_72", [sm_72]>;
def : Processor<"sm_75", [sm_75]>;
def : Processor<"sm_80", [sm_80]>;
def : Processor<"sm_86", [sm_86]>;
def : Processor<"sm_87", [sm_87]>;
def : Processor<"sm_88", [sm_88]>;
def : Processor<"sm_89", [sm_89]>;
def : Processor<"sm_90", [sm_90]>;
def : Processor<"sm_90a", [sm_90a]>;
def : Processor<"sm_100", [sm_100]>;
def : Processor<"sm_100a", [sm_100a]>;
def : Processor<"sm_100f", [sm_100f]>;
def : Processor<"sm_101", [sm_101]>;
def : Processor<"sm_101a", [sm_101a]>;
def : Processor<"sm_101f", [sm_101f]>;
def : Processor<"sm_103", [sm_103]>;
def : Processor<"sm_103a", [sm_103a]>;
def : Processor<"sm_103f", [sm_103f]>;
def : Processor<"sm_110", [sm_110]>;
def : Processor<"sm_110a", [sm_110a]>;
def : Processor<"sm_110f", [sm_110f]>;
def : Processor<"sm_120", [sm_120]>;
def : Processor<"sm_120a", [sm_120a]>;
def : Processor<"sm_120f", [sm_120f]>;
def : Processor<"sm_121", [sm_121]>;
def : Processor<"sm_121a", [sm_121a]>;
def : Processor<"sm_121f", [sm_121f]>;

def : FeatgenMinimumPtx<"sm_20", "3.2">;
def : FeatgenMinimumPtx<"sm_21", "3.2">;
def : FeatgenMinimumPtx<"sm_30", "3.2">;
def : FeatgenMinimumPtx<"sm_32", "4.0">;
def : FeatgenMinimumPtx<"sm_35", "3.2">;
def : FeatgenMinimumPtx<"sm_37", "4.1">;
def : FeatgenMinimumPtx<"sm_50", "4.0">;
def : FeatgenMinimumPtx<"sm_52", "4.1">;
def : FeatgenMinimumPtx<"sm_53", "4.2">;
def : FeatgenMinimumPtx<"sm_60", "5.0">;
def : FeatgenMinimumPtx<"sm_61", "5.0">;
def : FeatgenMinimumPtx<"sm_62", "5.0">;
def : FeatgenMinimumPtx<"sm_70", "6.0">;
def : FeatgenMinimumPtx<"sm_72", "6.1">;
def : FeatgenMinimumPtx<"sm_75", "6.3">;
def : FeatgenMinimumPtx<"sm_80", "7.0">;
def : FeatgenMinimumPtx<"sm_86", "7.1">;
def : FeatgenMinimumPtx<"sm_87", "7.4">;
def : FeatgenMinimumPtx<"sm_88", "9.0">;
def : FeatgenMinimumPtx<"sm_89", "7.8">;
def : FeatgenMinimumPtx<"sm_90", "7.8">;
def : FeatgenMinimumPtx<"sm_90a", "8.0">;
def : FeatgenMinimumPtx<"sm_100", "8.6">;
def : FeatgenMinimumPtx<"sm_100a", "8.6">;
def : FeatgenMinimumPtx<"sm_100f", "8.8">;
def : FeatgenMinimumPtx<"sm_101", "8.6">;
def : FeatgenMinimumPtx<"sm_101a", "8.6">;
def : FeatgenMinimumPtx<"sm_101f", "8.8">;
def : FeatgenMinimumPtx<"sm_103", "8.8">;
def : FeatgenMinimumPtx<"sm_103a", "8.8">;
def : FeatgenMinimumPtx<"sm_103f", "8.8">;
def : FeatgenMinimumPtx<"sm_110", "9.0">;
def : FeatgenMinimumPtx<"sm_110a", "9.0">;
def : FeatgenMinimumPtx<"sm_110f", "9.0">;
def : FeatgenMinimumPtx<"sm_120", "8.7">;
def : FeatgenMinimumPtx<"sm_120a", "8.7">;
def : FeatgenMinimumPtx<"sm_120f", "8.8">;
def : FeatgenMinimumPtx<"sm_121", "8.8">;
def : FeatgenMinimumPtx<"sm_121a", "8.8">;
def : FeatgenMinimumPtx<"sm_121f", "8.8">;
def : FeatgenTooOldPtx<"fatal">;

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
def : FeatgenClangPtx<"12.9", "8.8">;

def : FeatgenFile<"clang/lib/Driver/ToolChains/Cuda.cpp", "0e6ebc5f28441163e850537157477fd96c2ca08f2317ecd67fd2a058510b33a9">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTX.td", "04da7904bdc408ed193278e6ecb0ce76ce683d18a4432e28cf13089f0689b907">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrFormats.td", "432eb94aac4ce0939224af34a41b14f46c0e297591bf5d7d8df945d63833075c">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXInstrInfo.td", "ac0013dfe07f85775bdb3ca505697d36e0b3488eb8aeddfaaa69f271e10c82f7">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXIntrinsics.td", "10c3716e2601e27f9e80d7b97bd6c90ec10cb0f7f17794e2632efc8e668306d5">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXRegisterInfo.td", "5876301b8ce164a44352e8a5e0a1b992d5a66599c785fac4210f1c205653ff35">;
def : FeatgenFile<"llvm/lib/Target/NVPTX/NVPTXSubtarget.cpp", "62e5281bac410936e0257cdf99a735b7eccfbbaf92135e5c61969400c44ec062">;

def : FeatgenRelease<"llvmorg-22.1.8", "source">;
