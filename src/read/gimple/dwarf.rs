//! Reads a `Program` from the debugging information of an object file.

use super::flags::Switch;
use super::limits::{Limit, MAX_LANES, MAX_NESTING};
use super::object::Image;
use super::program::{Code, Program, Variable};
use super::types::{Integer, IntegerKind, Member, Record, Ty};
use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, UnitOffset, constants as dw};
use rustc_hash::{FxHashMap, FxHashSet};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

struct Reader<'a> {
    unit: gimli::UnitRef<'a, Bytes<'a>>,
    image: &'a Image<'a>,
    program: Program,
    /// In the order of the file, so that an entry's descendants follow it.
    entries: &'a [Entry<'a>],
    /// The position of each structure and union, and its type. Members are filled in afterwards.
    records: FxHashMap<usize, Ty>,
}

impl Program {
    /// Fails with a reason that can follow the file's name.
    pub fn from_object(bytes: &[u8]) -> Result<Self, String> {
        let image = Image::parse(bytes)?;
        let sections = gimli::DwarfSections::load(|id| image.relocated_section(id.name()))?;
        let dwarf = sections.borrow(|section| EndianSlice::new(section, LittleEndian));
        let damaged = |error: gimli::Error| format!("its debugging information is damaged ({error})");
        let header = dwarf.units().next().map_err(damaged)?;
        // GCC describes nothing if the source defines nothing.
        if header.is_none() && image.is_empty() {
            return Ok(Self::default());
        }
        let unit = dwarf.unit(header.ok_or("it has no debugging information; compile it with -g")?).map_err(damaged)?;
        let (mut entries, mut cursor) = (Vec::new(), unit.entries());
        while let Some(entry) = cursor.next_dfs().map_err(damaged)? {
            entries.push(entry.clone());
        }
        let mut reader = Reader {
            unit: unit.unit_ref(&dwarf),
            image: &image,
            program: Self {
                tables: image.invented_tables(),
                irregular_names: image.irregular_names(),
                addressed_by_data: image.addressed_by_data(),
                exported: image.exported(),
                ..Self::default()
            },
            entries: &entries,
            records: FxHashMap::default(),
        };
        reader.read_options()?;
        reader.read_types()?;
        reader.read_variables();
        reader.read_code().map_err(damaged)?;
        Ok(reader.program)
    }

    /// Whether no structure lies within itself, which only a damaged file can say.
    fn is_finite(&self, ty: &Ty, depth: u32) -> bool {
        match ty {
            _ if depth > MAX_NESTING => false,
            Ty::Array(element, _) => self.is_finite(element, depth + 1),
            Ty::Record(id) => self.records[*id].members.iter().all(|member| self.is_finite(&member.ty, depth + 1)),
            _ => true,
        }
    }
}

fn number(entry: &Entry, name: DwAt) -> Option<u64> {
    entry.attr(name)?.udata_value()
}

fn stated_alignment(entry: &Entry) -> Option<u64> {
    number(entry, dw::DW_AT_alignment).filter(|it| it.is_power_of_two() && *it <= 1 << 28)
}

impl<'a> Reader<'a> {
    fn text(&self, entry: &Entry<'a>, name: DwAt) -> Option<String> {
        Some(self.unit.attr_string(entry.attr_value(name)?).ok()?.to_string_lossy().into())
    }

    /// The position of the entry that an attribute refers to.
    fn follow(&self, entry: &Entry, name: DwAt) -> Option<usize> {
        let AttributeValue::UnitRef(offset): AttributeValue<_> = entry.attr_value(name)? else { return None };
        self.entries.binary_search_by_key::<UnitOffset, _>(&offset, Entry::offset).ok()
    }

    fn children(&self, at: usize, tag: DwTag) -> impl Iterator<Item = &'a Entry<'a>> + use<'a> {
        let depth = self.entries[at].depth() + 1;
        let descendants = self.entries[at + 1..].iter().take_while(move |entry| entry.depth() >= depth);
        descendants.filter(move |entry| entry.depth() == depth && entry.tag() == tag)
    }

    fn read_options(&mut self) -> Result<(), String> {
        let producer = self.entries.first().and_then(|root| self.text(root, dw::DW_AT_producer)).unwrap_or_default();
        let release = producer.strip_prefix("GNU ").and_then(|rest| rest.split([' ', '.']).nth(1)?.parse().ok());
        self.program.release = Some(release.ok_or("GCC did not make it")?);
        (self.program.has_options, self.program.flags.is_cpp) = (producer.contains(" -"), producer.contains("C++"));
        self.program.apply_flags(&format!("-O0 {producer}"));
        self.program.flags.pointer_bits = self.image.pointer_bits();
        self.program.flags.is_x86 = self.image.is_x86();
        let is_char = |entry: &&Entry<'a>| self.text(entry, dw::DW_AT_name).is_some_and(|name| name == "char");
        if let Some(char) = self.entries.iter().filter(|entry| entry.tag() == dw::DW_TAG_base_type).find(is_char) {
            let signed = AttributeValue::Encoding(dw::DW_ATE_signed_char);
            self.program.flags.set(Switch::SignedChar, char.attr_value(dw::DW_AT_encoding) == Some(signed));
        }
        Ok(())
    }

    fn read_types(&mut self) -> Result<(), String> {
        for (at, entry) in self.entries.iter().enumerate() {
            if let dw::DW_TAG_structure_type | dw::DW_TAG_union_type = entry.tag() {
                self.records.insert(at, Ty::Record(self.program.records.push(Record::default())));
            }
        }
        for (at, entry) in self.entries.iter().enumerate() {
            if entry.has_attr(dw::DW_AT_endianity) {
                return Err("it uses `scalar_storage_order`, which is not supported".into());
            }
            let is_tag = self.records.contains_key(&at) || entry.tag() == dw::DW_TAG_enumeration_type;
            if !is_tag && entry.tag() != dw::DW_TAG_typedef {
                continue;
            }
            let ty = self.type_at(at, 0);
            if let (true, Ty::Record(id)) = (is_tag, &ty) {
                self.program.records[*id] = self.record(at).unwrap_or_default();
            }
            let Some(name) = self.text(entry, dw::DW_AT_name) else {
                self.program.nameless_enumerations.extend((!ty.is_aggregate()).then_some(ty));
                continue;
            };
            let table = if is_tag { &mut self.program.tags } else { &mut self.program.typedefs };
            let known = table.entry(name.clone()).or_insert_with(|| ty.clone());
            if *known != ty {
                *known = Ty::Unknown(name.into());
            }
        }
        let is_finite = self.records.values().all(|ty| self.program.is_finite(ty, 0));
        if !is_finite {
            return Err(format!("its structures are nested more than {MAX_NESTING} deep"));
        }
        let unaligned =
            self.entries.iter().filter(|entry| entry.tag() == dw::DW_TAG_typedef && self.is_unaligned(entry));
        self.program.unaligned_types = unaligned.filter_map(|entry| self.text(entry, dw::DW_AT_name)).collect();
        Ok(())
    }

    fn is_unaligned(&self, typedef: &'a Entry<'a>) -> bool {
        let stated = [typedef].into_iter().chain(self.layers(typedef)).find_map(|it| number(it, dw::DW_AT_alignment));
        stated.is_some_and(|alignment| alignment < self.program.alignment(&self.type_of(typedef, 0)))
    }

    fn record(&self, at: usize) -> Option<Record> {
        let size = number(&self.entries[at], dw::DW_AT_byte_size).filter(|&size| size < 1 << 56)?;
        let member = |entry: &Entry<'a>| {
            let (mut ty, width) = (self.type_of(entry, 0), number(entry, dw::DW_AT_bit_size));
            let bytes = number(entry, dw::DW_AT_data_member_location).unwrap_or(0);
            let bit_offset = number(entry, dw::DW_AT_data_bit_offset).or(bytes.checked_mul(8))?;
            if let Some(width) = width {
                // Before DWARF 5, the offset counts from the other end of a unit.
                let is_usable = (1..=128).contains(&width) && !entry.has_attr(dw::DW_AT_bit_offset);
                ty = Ty::integer(is_usable.then_some(width as u32)?, ty.is_signed());
            }
            let name = self.text(entry, dw::DW_AT_name);
            (bit_offset <= 8 * size).then_some(Member { name, ty, bit_offset, is_bit_field: width.is_some() })
        };
        let members = self.children(at, dw::DW_TAG_member).map(member).collect::<Option<_>>()?;
        let is_plain = self.children(at, dw::DW_TAG_inheritance).next().is_none();
        is_plain.then(|| Record {
            is_union: self.entries[at].tag() == dw::DW_TAG_union_type,
            has_tag: self.entries[at].has_attr(dw::DW_AT_name),
            size: Some(size),
            alignment: stated_alignment(&self.entries[at]),
            members,
        })
    }

    fn type_of(&self, entry: &Entry, depth: u32) -> Ty {
        self.follow(entry, dw::DW_AT_type).map_or(Ty::Void, |at| self.type_at(at, depth + 1))
    }

    fn type_at(&self, at: usize, depth: u32) -> Ty {
        let entry = &self.entries[at];
        let unknown =
            || Ty::Unknown(self.text(entry, dw::DW_AT_name).unwrap_or_else(|| entry.tag().to_string()).into());
        match entry.tag() {
            _ if depth > MAX_NESTING => Ty::Beyond(Limit::Nesting),
            dw::DW_TAG_base_type => self.base_type(entry).unwrap_or_else(unknown),
            dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type => Ty::pointer(self.type_of(entry, depth)),
            dw::DW_TAG_subroutine_type => Ty::Function,
            dw::DW_TAG_array_type => self.array_type(at, depth).unwrap_or_else(unknown),
            dw::DW_TAG_typedef
            | dw::DW_TAG_enumeration_type
            | dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_restrict_type
            | dw::DW_TAG_atomic_type => self.type_of(entry, depth),
            _ => self.records.get(&at).cloned().unwrap_or_else(unknown),
        }
    }

    fn base_type(&self, entry: &Entry<'a>) -> Option<Ty> {
        let AttributeValue::Encoding(encoding) = entry.attr_value(dw::DW_AT_encoding)? else { return None };
        let name = self.text(entry, dw::DW_AT_name)?;
        let bytes = number(entry, dw::DW_AT_byte_size).filter(|bytes| (1..=32).contains(bytes))? as u32;
        let kind = [IntegerKind::Plain, IntegerKind::Long, IntegerKind::LongLong][name.matches("long").count().min(2)];
        let integer = |is_signed| Some(Ty::Int(Integer { bits: 8 * bytes, is_signed, kind }));
        match encoding {
            _ if entry.has_attr(dw::DW_AT_bit_size) => None,
            dw::DW_ATE_boolean => Some(Ty::BOOL),
            dw::DW_ATE_signed | dw::DW_ATE_signed_char => integer(true),
            dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char => integer(false),
            dw::DW_ATE_float => Some(self.program.named_type(&name)),
            dw::DW_ATE_complex_float => {
                Some(Ty::Complex(self.program.named_type(name.strip_prefix("complex ")?).into()))
            }
            _ => None,
        }
    }

    fn array_type(&self, at: usize, depth: u32) -> Option<Ty> {
        let length = |range: &Entry| {
            number(range, dw::DW_AT_count).or_else(|| number(range, dw::DW_AT_upper_bound)?.checked_add(1))
        };
        let lengths: Vec<_> = self.children(at, dw::DW_TAG_subrange_type).map(length).collect();
        let element = self.type_of(&self.entries[at], depth);
        if self.entries[at].has_attr(dw::DW_AT_GNU_vector) {
            let count = lengths.first().copied()?.filter(|&count| count > 0)?;
            let count = u32::try_from(count).ok().filter(|&count| count <= MAX_LANES);
            return Some(count.map_or(Ty::Beyond(Limit::Lanes), |count| Ty::Vector(count, element.into())));
        }
        Some(lengths.into_iter().rev().fold(element, |element, length| Ty::Array(element.into(), length)))
    }

    /// The typedefs, qualifiers and arrays that the type of `entry` is made of, from the outside in.
    fn layers(&self, entry: &Entry) -> impl Iterator<Item = &'a Entry<'a>> {
        let inner = |entry: &Entry| self.follow(entry, dw::DW_AT_type).map(|at| &self.entries[at]);
        let layers = std::iter::successors(inner(entry), move |layer| inner(layer)).take(MAX_NESTING as usize);
        layers.take_while(|layer| !matches!(layer.tag(), dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type))
    }

    fn is_qualified(&self, entry: &Entry, qualifier: DwTag) -> bool {
        self.layers(entry).any(|layer| layer.tag() == qualifier)
    }

    fn read_variables(&mut self) {
        // The depth and the name of the function that the entry is in.
        let (mut function, mut declared) = (None::<(isize, Option<String>)>, FxHashMap::default());
        for (at, entry) in self.entries.iter().enumerate() {
            function.take_if(|(depth, _)| entry.depth() <= *depth);
            if function.is_none() && matches!(entry.tag(), dw::DW_TAG_subprogram | dw::DW_TAG_subroutine_type) {
                function = Some((entry.depth(), self.text(entry, dw::DW_AT_name)));
            }
            let is_variable = matches!(entry.tag(), dw::DW_TAG_variable | dw::DW_TAG_formal_parameter);
            let Some(name) = self.text(entry, dw::DW_AT_name).filter(|_| is_variable) else { continue };
            let is_external = entry.has_attr(dw::DW_AT_external);
            let scope = match &function {
                Some((_, None)) if !is_external => continue,
                Some((_, name)) if !is_external => name.clone(),
                _ => None,
            };
            let (variables, linkage_name) = (&self.program.variables, self.text(entry, dw::DW_AT_linkage_name));
            // In C++, static variables of several namespaces may have one name.
            let may_recur = scope.is_none() && (is_external || !self.program.flags.is_cpp);
            let is_same = |it: &Variable| it.scope.is_none() && it.name == name && it.linkage_name == linkage_name;
            let earlier = variables.iter().position(|it| may_recur && is_same(it));
            let is_const =
                self.is_qualified(entry, dw::DW_TAG_const_type) && !self.is_qualified(entry, dw::DW_TAG_volatile_type);
            let ty = self.type_of(entry, 0);
            let (is_defined, data, placement) = (false, None, None);
            let variable = Variable {
                name,
                linkage_name,
                scope,
                ty,
                stated_alignment: stated_alignment(entry),
                is_const,
                is_external,
                is_defined,
                data,
                placement,
            };
            declared.insert(at, earlier.unwrap_or(variables.len()));
            self.program.variables.extend(earlier.is_none().then_some(variable));
        }
        // A definition may be an entry of its own, which refers to the declaration and completes its type.
        for (at, entry) in self.entries.iter().enumerate() {
            let origin = [dw::DW_AT_specification, dw::DW_AT_abstract_origin].map(|name| self.follow(entry, name));
            let Some(&index) = declared.get(&origin[0].or(origin[1]).unwrap_or(at)) else { continue };
            self.program.variables[index].is_defined |= !entry.has_attr(dw::DW_AT_declaration);
            if entry.has_attr(dw::DW_AT_type) && !entry.has_attr(dw::DW_AT_declaration) {
                self.program.variables[index].ty = self.type_of(entry, 0);
            }
            if let Some(address) = self.address(entry) {
                let variable = &mut self.program.variables[index];
                (variable.data, variable.placement) = (self.image.variable_at(address), self.image.placement(address));
            }
        }
    }

    fn read_code(&mut self) -> gimli::Result<()> {
        let mut described = FxHashSet::default();
        for entry in self.entries.iter().filter(|entry| entry.tag() == dw::DW_TAG_subprogram) {
            let mut ranges = self.unit.die_ranges(entry)?;
            while let Some(range) = ranges.next()? {
                described.insert(range.begin);
            }
        }
        let code = |(address, symbols)| Code { symbols, is_described: described.contains(&address) };
        self.program.code = self.image.functions().into_iter().map(code).collect();
        Ok(())
    }

    fn address(&self, entry: &Entry) -> Option<u64> {
        let mut operations = entry.attr(dw::DW_AT_location)?.exprloc_value()?.operations(self.unit.encoding());
        match (operations.next(), operations.next()) {
            (Ok(Some(gimli::Operation::Address { address })), Ok(None)) => Some(address),
            _ => None,
        }
    }
}
