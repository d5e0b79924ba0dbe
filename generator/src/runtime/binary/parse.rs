//! Parses a list of architectures to build for, written as nvcc flags, as a value of
//! `CMAKE_CUDA_ARCHITECTURES` or as a value of `TORCH_CUDA_ARCH_LIST`, into a list of cubins and
//! PTX. Each notation keeps its tool's meaning: CMake's `80` is a cubin and PTX, but PyTorch's
//! `8.0` is only a cubin.

use crate::runtime::*;

/// The GPU generation names that PyTorch accepts in `TORCH_CUDA_ARCH_LIST`, each with the list of
/// compute capabilities that it expands to.
const PYTORCH_NAMES: [(&str, &str); 15] = [
    ("Kepler", "3.5+PTX"),
    ("Kepler+Tesla", "3.7"),
    ("Maxwell", "5.0;5.2+PTX"),
    ("Maxwell+Tegra", "5.3"),
    ("Pascal", "6.0;6.1+PTX"),
    ("Volta", "7.0+PTX"),
    ("Volta+Tegra", "7.2"),
    ("Turing", "7.5+PTX"),
    ("Ampere", "8.0;8.6+PTX"),
    ("Ampere+Tegra", "8.7"),
    ("Ada", "8.9+PTX"),
    ("Hopper", "9.0+PTX"),
    ("Blackwell", "10.0;10.3;12.0;12.1+PTX"),
    ("Blackwell+Tegra", "11.0"),
    ("Rubin", "10.7+PTX"),
];

/// The expansions that older PyTorch releases use for some generation names in
/// `TORCH_CUDA_ARCH_LIST`. They apply when the CUDA toolkit is too old for the architectures in
/// `PYTORCH_NAMES`.
const OLDER_PYTORCH_NAMES: [(&str, &str); 2] =
    [("Blackwell", "10.0;12.0+PTX"), ("Blackwell+Tegra", "10.1")];

/// Names of build variables that the parser skips, so that a user can paste a whole assignment,
/// such as `TORCH_CUDA_ARCH_LIST=8.0`, as the list of architectures.
const VARIABLES: [&str; 4] =
    ["-DCMAKE_CUDA_ARCHITECTURES", "CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST"];

const ARCH_OPTION: [&str; 2] = ["-arch", "--gpu-architecture"];

const AN_ENTRY: ParseError = ParseError::expected(
    "an entry such as sm_80, compute_80, 80-real, 8.0+PTX, Ampere, all or -gencode arch=compute_80,code=sm_80",
);

impl Table {
    /// Parses a list of the cubins and PTX that a binary contains, in the notation of nvcc, CMake
    /// or PyTorch. `cuda` is the CUDA toolkit that builds the binary. It is required to expand the
    /// words `all` and `all-major`, and it determines which architectures `Blackwell` expands to.
    ///
    /// | From | Cubin | PTX | Both |
    /// |---|---|---|---|
    /// | nvcc | `sm_80` | `compute_80` | `-arch=sm_80` |
    /// | nvcc's `-gencode arch=compute_80,` | `code=sm_86` | `code=compute_80` | `code=[sm_80,compute_80]` |
    /// | CMake | `80-real` | `80-virtual` | `80` |
    /// | PyTorch | `8.0` | | `8.0+PTX`, and names such as `Ampere` |
    ///
    /// Link-time optimisation code, such as `lto_80`, is omitted, because a driver cannot load it.
    /// The result may therefore be empty.
    pub fn parse_code(
        &self,
        text: &str,
        cuda: Option<CudaVersion>,
    ) -> Result<CodeList, ParseError> {
        let mut reader = ListReader {
            table: self,
            cuda,
            words: Words { rest: text },
            list: CodeList::new(),
            arch_option: Words { rest: text }.skip_while(|word| !word.is(&ARCH_OPTION)).nth(1),
            has_arch_option: false,
            has_code_option: false,
            has_lto: false,
        };
        while let Some(word) = reader.words.next() {
            reader.read(word)?;
        }
        reader.finish()
    }
}

/// One token of an architecture list, with the optional part that follows a `+`. For `8.0+PTX`,
/// `text` is `8.0` and `after_plus` is `PTX`.
#[derive(Clone, Copy)]
struct Word<'t> {
    text: &'t str,
    after_plus: Option<&'t str>,
}

impl Word<'_> {
    fn is(self, words: &[&str]) -> bool {
        self.after_plus.is_none() && is_one_of(self.text, words)
    }

    /// Returns whether this token equals `name`, ignoring case. `name` may contain a plus sign, as
    /// in `Ampere+Tegra`.
    fn spells(self, name: &str) -> bool {
        match (name.split_once('+'), self.after_plus) {
            (Some((head, tail)), Some(after_plus)) => {
                is_one_of(self.text, &[head]) && is_one_of(after_plus, &[tail])
            }
            _ => self.is(&[name]),
        }
    }

    /// Returns whether this token has the form that nvcc accepts after `code=` in `-gencode`, such
    /// as `sm_80`, `compute_80` or `lto_80`.
    fn is_nvcc_name(self) -> bool {
        self.after_plus.is_none() && after(self.text, &["sm_", "compute_", "lto_"]).is_some()
    }

    fn is_lto(self) -> bool {
        after(self.text, &["lto_"]).is_some()
    }

    /// Parses the architecture in this token, ignoring whether it asks for a cubin or for PTX:
    /// `compute_80` and `80-real` both give `sm_80`.
    fn arch(self) -> Result<Arch, ParseError> {
        self.text.parse().map_err(|_| AN_ENTRY.at(self.text))
    }

    fn is_virtual(self) -> bool {
        after(self.text, &["compute_"]).or(before(self.text, &["-virtual"])).is_some()
    }

    /// Returns whether this token is a number with no prefix and no dot, such as `80` or `90a`. In
    /// CMake, that form requests both a cubin and PTX.
    fn is_bare_number(self) -> bool {
        let number = before(self.text, &["a", "f"]).unwrap_or(self.text);
        digits::<u16>(number).is_some()
    }
}

/// An iterator over the tokens of an architecture list. Whitespace, quotes, brackets, commas,
/// semicolons and `=` all count as separators, so that lists from shell, CMake and Python syntax
/// can be read.
#[derive(Clone, Copy)]
struct Words<'t> {
    rest: &'t str,
}

impl<'t> Words<'t> {
    fn is_separator(c: char) -> bool {
        c.is_whitespace() || ";,=[]()'\"\\\u{feff}".contains(c)
    }

    fn take_text(&mut self) -> &'t str {
        let end = self.rest.find(|c| Self::is_separator(c) || c == '+');
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        text
    }

    fn next_if(&mut self, wanted: impl Fn(Word<'t>) -> bool) -> Option<Word<'t>> {
        let mut ahead = *self;
        let word = ahead.next().filter(|word| wanted(*word))?;
        *self = ahead;
        Some(word)
    }

    /// Consumes the architecture names that follow nvcc's `code=`, such as `sm_80,compute_80`, and
    /// returns a separate iterator over just those names.
    fn take_nvcc_names(&mut self) -> Words<'t> {
        let start = self.rest;
        while self.next_if(Word::is_nvcc_name).is_some() {}
        Words { rest: start.strip_suffix(self.rest).unwrap_or(start) }
    }
}

impl<'t> Iterator for Words<'t> {
    type Item = Word<'t>;

    fn next(&mut self) -> Option<Word<'t>> {
        self.rest = self.rest.trim_start_matches(Self::is_separator);
        if self.rest.is_empty() {
            return None;
        }
        let mut word = Word { text: self.take_text(), after_plus: None };
        if let Some(rest) = after(self.rest.trim_start(), &["+"]) {
            self.rest = rest;
            word.after_plus = Some(self.take_text());
        }
        Some(word)
    }
}

struct ListReader<'r> {
    table: &'r Table,
    cuda: Option<CudaVersion>,
    words: Words<'r>,
    list: CodeList,
    /// The value of nvcc's `-arch` option, if the text has one. It is looked up before the rest is
    /// parsed, because `-code` needs it and may come first on the command line.
    arch_option: Option<Word<'r>>,
    has_arch_option: bool,
    has_code_option: bool,
    has_lto: bool,
}

impl<'r> ListReader<'r> {
    /// Parses one nvcc option or list item whose first token is `word`, consuming any further
    /// tokens that belong to it.
    fn read(&mut self, word: Word<'r>) -> Result<(), ParseError> {
        let once = ParseError::expected("this flag once; for several archs nvcc needs -gencode");
        if word.is(&["-gencode", "--generate-code"]) {
            let key = self.words.next_if(|key| key.is(&["arch", "code"]));
            self.read_gencode(key.ok_or(AN_ENTRY.at(word.text))?)?;
        } else if word.is(&["arch", "code"]) {
            self.read_gencode(word)?;
        } else if word.is(&ARCH_OPTION) {
            self.words.next().ok_or(AN_ENTRY.at(word.text))?;
            if core::mem::replace(&mut self.has_arch_option, true) {
                return Err(once.at(word.text));
            }
        } else if word.is(&["-code", "--gpu-code"]) {
            self.has_code_option = true;
            let names = self.words.take_nvcc_names();
            self.add_names(self.arch_option, names)?;
        } else if !word.is(&VARIABLES) {
            self.add_item(word)?;
        }
        Ok(())
    }

    /// Parses the value of nvcc's `-gencode` option: `arch=...,code=...` in either order, or
    /// `code=...` alone. `key` is the token `arch` or `code` that the caller has already consumed.
    fn read_gencode(&mut self, key: Word<'r>) -> Result<(), ParseError> {
        if key.is(&["code"]) {
            let names = self.words.take_nvcc_names();
            let source =
                self.words.next_if(|key| key.is(&["arch"])).and_then(|_| self.words.next());
            return self.add_names(source, names);
        }
        let source = self.words.next();
        if self.words.next_if(|key| key.is(&["code"])).is_none() {
            return Err(ParseError::expected("`code=` after `arch=`").at(key.text));
        }
        let names = self.words.take_nvcc_names();
        self.add_names(source, names)
    }

    fn finish(mut self) -> Result<CodeList, ParseError> {
        if let Some(value) = self.arch_option.filter(|_| !self.has_code_option) {
            self.add_arch_option(value)?;
        }
        if self.list.is_empty() && !self.has_lto {
            return Err(AN_ENTRY);
        }
        Ok(self.list)
    }

    fn add_item(&mut self, word: Word<'_>) -> Result<(), ParseError> {
        if word.is(&["all", "all-major"]) {
            return self.add_all(word);
        }
        if let Some(items) = self.meaning_in_pytorch(word) {
            return Words { rest: items }.try_for_each(|item| self.add_item(item));
        }
        let arch = word.arch()?;
        if word.is_lto() {
            self.has_lto = true;
            return Ok(());
        }
        if word.after_plus.is_some_and(|tail| !is_one_of(tail, &["ptx"])) {
            return Err(ParseError::expected("PTX after the +").at(word.text));
        }
        if !word.is_virtual() {
            self.add(Code::cubin(arch))?;
        }
        if word.is_virtual() || word.is_bare_number() || word.after_plus.is_some() {
            self.add(Code::ptx(arch))?;
        }
        Ok(())
    }

    /// If `word` is one of PyTorch's GPU generation names, returns the list that it expands to,
    /// such as `8.0;8.6+PTX` for `Ampere`. Where PyTorch has changed the expansion, the one that
    /// the given CUDA toolkit can build is chosen.
    fn meaning_in_pytorch(&self, word: Word<'_>) -> Option<&'static str> {
        let among = |names: &[(&str, &'static str)]| {
            names.iter().find(|(name, _)| word.spells(name)).map(|(_, items)| *items)
        };
        let is_built = |items: &&str| {
            let mut archs = Words { rest: items }.map(|item| self.table.arch(item.arch().ok()?));
            archs.all(|info| info.zip(self.cuda).is_some_and(|(info, cuda)| info.is_in(cuda)))
        };
        let newest = among(&PYTORCH_NAMES);
        newest.filter(is_built).or(among(&OLDER_PYTORCH_NAMES).filter(is_built)).or(newest)
    }

    /// Adds the code that nvcc builds for `-arch=VALUE` when there is no `-code` option. For
    /// example, `-arch=sm_90a` builds an `sm_90a` cubin, `compute_90a` PTX and `compute_90` PTX.
    fn add_arch_option(&mut self, value: Word<'_>) -> Result<(), ParseError> {
        self.add_item(value)?;
        if value.is(&["all", "all-major"]) || value.is_lto() {
            return Ok(());
        }
        if !value.is_nvcc_name() {
            let expected = "sm_80, compute_80, all or all-major after -arch";
            return Err(ParseError::expected(expected).at(value.text));
        }
        let arch = value.arch()?;
        self.add(Code::ptx(arch))?;
        self.add(Code::ptx(arch.plain()))
    }

    /// Expands nvcc's keyword `all` or `all-major` and adds the result to the list. `all` is a
    /// cubin for every GPU that the CUDA toolkit supports. `all-major` is a cubin for the toolkit's
    /// oldest GPU and for each x.0 compute capability after it. Both also include PTX for the
    /// newest x.0.
    fn add_all(&mut self, word: Word<'_>) -> Result<(), ParseError> {
        let no_toolkit =
            ParseError::expected("a known CUDA toolkit, as this is the toolkit's list");
        let toolkit = self.cuda.and_then(|cuda| self.table.cuda(cuda));
        let cuda = toolkit.ok_or(no_toolkit.at(word.text))?.version;
        let gpus = self.table.gpus().filter(|info| info.is_in(cuda)).map(|info| info.arch);
        let mut newest_major = None;
        for (index, gpu) in gpus.enumerate() {
            let starts_major = gpu.number == gpu.major() * 10;
            if starts_major {
                newest_major = Some(gpu);
            }
            if index == 0 || starts_major || word.is(&["all"]) {
                self.add(Code::cubin(gpu))?;
            }
        }
        self.add(Code::ptx(newest_major.ok_or(no_toolkit.at(word.text))?))
    }

    /// Adds the cubins and PTX that nvcc builds for one `-gencode` option. `names` are the values
    /// of its `code=`, and `source` is the value of its `arch=`, if there is one.
    fn add_names(
        &mut self,
        source: Option<Word<'_>>,
        mut names: Words<'_>,
    ) -> Result<(), ParseError> {
        if names.rest.is_empty() {
            return Err(ParseError::expected("sm_80 or compute_80 after `code=`"));
        }
        let Some(source) = source else {
            return names.try_for_each(|name| self.add_item(name));
        };
        if !source.is_nvcc_name() || !(source.is_virtual() || source.is_lto()) {
            let expected = "a virtual arch such as compute_80 to go with `code=`";
            return Err(ParseError::expected(expected).at(source.text));
        }
        let source = source.arch()?;
        for name in names {
            if name.is_lto() {
                self.add_item(name)?;
                continue;
            }
            let kind = if name.is_virtual() { CodeKind::Ptx } else { CodeKind::Cubin };
            let asked = Code { arch: name.arch()?, kind };
            let incompatible = ParseError::expected("code that nvcc can make from its `arch=`");
            let code = self.compiled(source, asked).ok_or(incompatible.at(name.text))?;
            self.add_entry(GencodeEntry { code, source })?;
        }
        Ok(())
    }

    /// Returns the code that nvcc produces for `-gencode arch=SOURCE,code=ASKED`, or `None` if nvcc
    /// rejects the combination. The result can differ from `asked`: `arch=compute_100f,code=sm_103`
    /// produces an `sm_103f` cubin.
    fn compiled(&self, source: Arch, asked: Code) -> Option<Code> {
        if asked.arch == source {
            return Some(asked);
        }
        if asked.kind == CodeKind::Ptx || !self.table.runs_on(source, asked.arch) {
            return None;
        }
        match (source.suffix, asked.arch.suffix) {
            (Suffix::A, _) => None,
            (Suffix::F, Suffix::Plain) => {
                Some(Code::cubin(Arch::new(asked.arch.number, Suffix::F)))
            }
            _ => Some(asked),
        }
    }

    fn add(&mut self, code: Code) -> Result<(), ParseError> {
        self.add_entry(code.into())
    }

    fn add_entry(&mut self, entry: GencodeEntry) -> Result<(), ParseError> {
        if !self.list.insert_entry(entry) {
            return Err(ParseError::expected("a list of at most 192 entries"));
        }
        Ok(())
    }
}
