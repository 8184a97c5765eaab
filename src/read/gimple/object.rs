//! An ELF object file, with its sections laid out at addresses of our own and its relocations applied.

use super::program::{Data, Placement, Referent};
use object::{
    Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol, Relocation, RelocationKind, RelocationTarget,
    SectionIndex, SectionKind, SymbolKind, SymbolScope,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The contents of a larger variable are left open.
const MAX_DATA_SIZE: u64 = 1 << 16;

pub struct Image<'a> {
    file: object::File<'a>,
    /// Debugging sections have none, so that references into them stay offsets.
    starts: FxHashMap<SectionIndex, u64>,
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let file = object::File::parse(bytes).map_err(|error| format!("it is not an ELF object file ({error})"))?;
        if file.kind() != ObjectKind::Relocatable {
            return Err("it has been linked; give the object file that `gcc -c` made".into());
        }
        if !file.is_little_endian() {
            return Err("it is for a big-endian target, which is not supported".into());
        }
        let (mut starts, mut next) = (FxHashMap::default(), 1_u64);
        for section in file.sections().filter(|section| !section.name().is_ok_and(|name| name.starts_with(".debug"))) {
            starts.insert(section.index(), next);
            next = next.saturating_add(section.size()).saturating_add(1);
        }
        Ok(Self { file, starts })
    }

    pub fn is_empty(&self) -> bool {
        !self
            .file
            .symbols()
            .any(|symbol| matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Text | SymbolKind::Tls))
    }

    pub fn pointer_bits(&self) -> u32 {
        if self.file.is_64() { 64 } else { 32 }
    }

    pub fn is_x86(&self) -> bool {
        matches!(self.file.architecture(), Architecture::X86_64 | Architecture::X86_64_X32 | Architecture::I386)
    }

    /// Empty if there is no such section.
    pub fn relocated_section(&self, name: &str) -> Result<Vec<u8>, String> {
        let Some(section) = self.file.section_by_name(name) else { return Ok(Vec::new()) };
        let data = section.uncompressed_data().map_err(|_| format!("its {name} is compressed or damaged"))?;
        let mut bytes = data.into_owned();
        for (offset, relocation) in section.relocations().filter(|(_, it)| it.kind() == RelocationKind::Absolute) {
            let place = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..width(&relocation)));
            if let Some(place) = place
                && let Some((symbol, addend)) = self.target(&relocation, place)
            {
                place.copy_from_slice(&self.address(&symbol).wrapping_add(addend).to_le_bytes()[..place.len()]);
            }
        }
        Ok(bytes)
    }

    fn target(&self, relocation: &Relocation, place: &[u8]) -> Option<(object::Symbol<'a, '_>, u64)> {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let implicit = place.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let addend = if relocation.has_implicit_addend() { implicit } else { relocation.addend() as u64 };
        Some((self.file.symbol_by_index(index).ok()?, addend))
    }

    fn address(&self, symbol: &object::Symbol) -> u64 {
        symbol.section_index().and_then(|index| self.starts.get(&index)).unwrap_or(&0).wrapping_add(symbol.address())
    }

    /// The section at `address`, and the offset into it.
    fn section_at(&self, address: u64) -> Option<(object::Section<'a, '_>, u64)> {
        self.file.sections().find_map(|section| {
            let offset = address.checked_sub(*self.starts.get(&section.index())?)?;
            (offset < section.size()).then_some((section, offset))
        })
    }

    fn symbol_at(&self, address: u64) -> Option<object::Symbol<'a, '_>> {
        self.file.symbols().find(|symbol| {
            matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Text)
                && address.checked_sub(self.address(symbol)).is_some_and(|offset| offset < symbol.size())
        })
    }

    /// What the variable at `address` starts with, unless the linker may replace it.
    pub fn variable_at(&self, address: u64) -> Option<Data> {
        let symbol = self.symbol_at(address).filter(|symbol| !symbol.is_weak())?;
        self.data(address, symbol.size())
    }

    pub fn placement(&self, address: u64) -> Option<Placement> {
        let (symbol, (section, offset)) = (self.symbol_at(address)?, self.section_at(address)?);
        let is_read_only = section.name().is_ok_and(|name| name.starts_with(".rodata") || name.contains(".rel.ro"));
        let alignment = 1 << (section.align().max(1) | offset).trailing_zeros().min(12);
        Some(Placement { symbol: symbol.name().ok()?.into(), alignment, is_writable: !is_read_only })
    }

    /// The symbols that some data points into, or just past.
    pub fn addressed_by_data(&self) -> FxHashSet<String> {
        let mut names = FxHashSet::default();
        let sections = self.file.sections().filter(|it| self.starts.contains_key(&it.index()));
        for section in sections.filter(|it| it.kind() != SectionKind::Text) {
            let bytes = section.data().unwrap_or_default();
            for (offset, relocation) in section.relocations() {
                let place = bytes.get(offset as usize..).and_then(|rest| rest.get(..width(&relocation)));
                let Some((symbol, addend)) = self.target(&relocation, place.unwrap_or_default()) else { continue };
                let address = self.address(&symbol).wrapping_add(addend);
                let pointee = self.symbol_at(address).or_else(|| self.symbol_at(address.wrapping_sub(1)));
                names.extend(pointee.and_then(|symbol| Some(symbol.name().ok()?.into())));
            }
        }
        names
    }

    /// The symbols of the functions that it defines, by address.
    pub fn functions(&self) -> BTreeMap<u64, Vec<String>> {
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for symbol in self.file.symbols().filter(|it| it.kind() == SymbolKind::Text && it.section_index().is_some()) {
            let Ok(name) = symbol.name() else { continue };
            functions.entry(self.address(&symbol)).or_default().push(name.into());
        }
        functions
    }

    pub fn exported(&self) -> FxHashSet<String> {
        let symbols = self.file.symbols().filter(|symbol| symbol.scope() == SymbolScope::Dynamic && !symbol.is_weak());
        symbols.filter_map(|symbol| Some(symbol.name().ok()?.into())).collect()
    }

    fn data(&self, address: u64, size: u64) -> Option<Data> {
        let (section, start) = self.section_at(address).filter(|_| size <= MAX_DATA_SIZE)?;
        let mut bytes = match section.kind() {
            SectionKind::UninitializedData => vec![0; size as usize],
            _ => section.data().ok()?.get(start as usize..)?.get(..size as usize)?.to_vec(),
        };
        let mut pointers = Vec::new();
        for (offset, relocation) in section.relocations() {
            let Some(offset) = offset.checked_sub(start).filter(|&offset| offset < size) else { continue };
            if relocation.kind() != RelocationKind::Absolute || u32::from(relocation.size()) != self.pointer_bits() {
                return None;
            }
            let place = bytes[offset as usize..].get_mut(..width(&relocation))?;
            let (symbol, addend) = self.target(&relocation, place)?;
            place.fill(0);
            pointers.push((offset, self.referent(&symbol, addend)?));
        }
        Some(Data { bytes, pointers })
    }

    fn referent(&self, symbol: &object::Symbol, addend: u64) -> Option<Referent> {
        if symbol.is_global() {
            return Some(Referent::Symbol { name: symbol.name().ok()?.into(), offset: addend });
        }
        let address = self.address(symbol).wrapping_add(addend);
        let (section, offset) = self.section_at(address)?;
        if section.name().is_ok_and(|name| name.starts_with(".rodata") && name.contains(".str1.")) {
            let text = section.data().ok()?.get(offset as usize..)?.split(|&byte| byte == 0).next()?;
            return Some(Referent::Text(text.to_vec()));
        }
        let symbol = self.symbol_at(address)?;
        Some(Referent::Symbol { name: symbol.name().ok()?.into(), offset: address - self.address(&symbol) })
    }

    /// The names that are not one object of their own: weak ones that may be absent, and those that share a place.
    /// GCC itself merges only private constants and functions, where no address tells.
    pub fn irregular_names(&self) -> Vec<String> {
        let is_variable = |symbol: &object::Symbol| {
            let section = symbol.section_index().and_then(|index| self.file.section_by_index(index).ok());
            let is_written =
                symbol.kind() == SymbolKind::Data && section.is_some_and(|it| it.kind() != SectionKind::ReadOnlyData);
            symbol.size() > 0 && symbol.section_index().is_some() && (is_written || symbol.is_global())
        };
        let mut tenants = FxHashMap::<_, u32>::default();
        self.file
            .symbols()
            .filter(is_variable)
            .for_each(|symbol| *tenants.entry(self.address(&symbol)).or_default() += 1);
        let irregular = self
            .file
            .symbols()
            .filter(|it| it.is_weak() && it.is_undefined() || is_variable(it) && tenants[&self.address(it)] > 1);
        irregular.filter_map(|symbol| Some(symbol.name().ok()?.into())).collect()
    }

    /// The tables of converted switches, and the constant pool. An entry of the pool has no size, so it is taken to
    /// reach to the next symbol.
    pub fn invented_tables(&self) -> FxHashMap<String, Data> {
        let table = |symbol: object::Symbol| {
            let name = symbol.name().ok().filter(|name| name.starts_with("CSWTCH.") || name.starts_with(".LC"))?;
            let address = self.address(&symbol);
            let (section, offset) = self.section_at(address)?;
            let later = self.file.symbols().filter_map(|it| self.address(&it).checked_sub(address));
            let to_next = || later.filter(|&gap| gap > 0).fold(section.size() - offset, u64::min);
            Some((name.into(), self.data(address, if symbol.size() > 0 { symbol.size() } else { to_next() })?))
        };
        self.file.symbols().filter_map(table).collect()
    }
}

fn width(relocation: &Relocation) -> usize {
    usize::from(relocation.size() / 8).min(size_of::<u64>())
}
