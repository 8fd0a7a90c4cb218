//! Finds the device code that a link takes in.
//!
//! The system's linker knows only host symbols, so it would leave out an archive member that only
//! device code needs. This follows both kinds at once, and hands it such members as objects.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cuf_ir::Rejection;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind};

use crate::unit::SECTION;
use crate::{DeviceUnit, Tools};

/// A file on the link line.
pub struct LinkInput {
    pub path: PathBuf,
    /// Whether every member of an archive is linked.
    pub is_whole: bool,
}

pub struct Resolution {
    members: Vec<Member>,
}

/// An object, on its own or in an archive, or a shared library.
#[derive(Default)]
struct Member {
    /// For messages.
    name: String,
    bytes: Vec<u8>,
    /// Whether the system's linker takes it in of its own accord.
    is_given: bool,
    is_linked: bool,
    is_shared: bool,
    units: Vec<DeviceUnit>,
    defines: Vec<Symbol>,
    needs: Vec<Symbol>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Symbol {
    Host(Vec<u8>),
    Device(String),
}

#[derive(Debug, thiserror::Error)]
#[error("cannot link '{name}': {cause}")]
struct Unlinkable {
    name: String,
    cause: String,
}

fn unlinkable(name: &str, cause: impl ToString) -> Rejection {
    Rejection::unlocated(Unlinkable { name: name.into(), cause: cause.to_string() })
}

impl Resolution {
    /// Linker scripts are left to the system's linker. `wanted` are the host
    /// symbols that start out undefined.
    pub fn of(inputs: &[LinkInput], wanted: &[String]) -> Result<Self, Rejection> {
        let mut members = Vec::new();
        for input in inputs {
            read_input(input, &mut members)?;
        }
        pull_members(&mut members, wanted);
        Ok(Self { members })
    }

    /// The device code that is linked, each with the name of its object.
    pub fn units(&self) -> impl Iterator<Item = (&str, &DeviceUnit)> {
        let linked = self.members.iter().filter(|member| member.is_linked);
        linked.flat_map(|member| member.units.iter().map(|unit| (member.name.as_str(), unit)))
    }

    /// Whether any linked object uses a host symbol that `is_meant`.
    pub fn needs(&self, is_meant: impl Fn(&[u8]) -> bool) -> bool {
        let mut needs =
            self.members.iter().filter(|member| member.is_linked).flat_map(|member| &member.needs);
        needs.any(|symbol| matches!(symbol, Symbol::Host(name) if is_meant(name)))
    }

    /// Writes out the archive members whose device code is linked, so that their entries are too.
    pub fn extract_members(&self, tools: &Tools) -> Result<Vec<PathBuf>, Rejection> {
        let pulled = self
            .members
            .iter()
            .filter(|member| member.is_linked && !member.is_given && !member.units.is_empty());
        pulled
            .enumerate()
            .map(|(number, member)| tools.write(&format!("member{number}.o"), &member.bytes))
            .collect()
    }

    /// The bytes of a read-only host symbol that holds no addresses.
    pub fn host_constant(&self, name: &str) -> Option<Vec<u8>> {
        let wanted = Symbol::Host(name.into());
        let member = self
            .members
            .iter()
            .filter(|member| member.defines.contains(&wanted))
            .min_by_key(|member| !member.is_linked)?;
        let file = object::File::parse(&*member.bytes).ok()?;
        let symbol = file
            .symbols()
            .chain(file.dynamic_symbols())
            .find(|symbol| symbol.name() == Ok(name))?;
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let is_plain =
            matches!(section.kind(), SectionKind::ReadOnlyData | SectionKind::ReadOnlyString);
        section
            .data_range(symbol.address(), symbol.size())
            .ok()?
            .filter(|_| is_plain)
            .map(<[u8]>::to_vec)
    }
}

fn read_input(input: &LinkInput, members: &mut Vec<Member>) -> Result<(), Rejection> {
    let name = input.path.display().to_string();
    let bytes = fs::read(&input.path).map_err(|error| unlinkable(&name, error))?;
    if !bytes.starts_with(b"!<arch>\n") && !bytes.starts_with(b"!<thin>\n") {
        members.extend(Member::read(name, bytes, true)?);
        return Ok(());
    }
    let archive = ArchiveFile::parse(&*bytes).map_err(|error| unlinkable(&name, error))?;
    for member in archive.members() {
        let member = member.map_err(|error| unlinkable(&name, error))?;
        let file = String::from_utf8_lossy(member.name());
        let full_name = format!("{name}({file})");
        let contents = match member.is_thin() {
            true => fs::read(input.path.parent().unwrap_or(Path::new("")).join(&*file))
                .map_err(|error| unlinkable(&full_name, error))?,
            false => member.data(&*bytes).map_err(|error| unlinkable(&full_name, error))?.to_vec(),
        };
        members.extend(Member::read(full_name, contents, input.is_whole)?);
    }
    Ok(())
}

impl Member {
    /// `None` for anything but an ELF object or shared library.
    fn read(name: String, bytes: Vec<u8>, is_given: bool) -> Result<Option<Self>, Rejection> {
        if !bytes.starts_with(b"\x7fELF") {
            return Ok(None);
        }
        let file = object::File::parse(&*bytes)
            .map_err(|error| unlinkable(&name, format!("it is truncated or damaged ({error})")))?;
        if file.kind() == ObjectKind::Dynamic {
            let exported = file.dynamic_symbols().filter(|symbol| !symbol.is_undefined());
            let defines = exported
                .filter_map(|symbol| Some(Symbol::Host(symbol.name_bytes().ok()?.into())))
                .collect();
            return Ok(Some(Self { name, bytes, is_shared: true, defines, ..Self::default() }));
        } else if file.kind() != ObjectKind::Relocatable {
            return Ok(None);
        }
        let mut units = Vec::new();
        for section in file.sections().filter(|section| section.name() == Ok(SECTION)) {
            let data = section.data().map_err(|error| unlinkable(&name, error))?;
            units.extend(DeviceUnit::decode(data).map_err(|error| unlinkable(&name, error))?);
        }
        let (mut defines, mut needs) = (Vec::new(), Vec::new());
        for symbol in file
            .symbols()
            .filter(|symbol| symbol.is_global() && !(symbol.is_undefined() && symbol.is_weak()))
        {
            let list = if symbol.is_undefined() { &mut needs } else { &mut defines };
            list.extend(symbol.name_bytes().map(|name| Symbol::Host(name.into())));
        }
        defines
            .extend(units.iter().flat_map(|unit| unit.defines.iter().cloned().map(Symbol::Device)));
        needs.extend(units.iter().flat_map(|unit| unit.needs.iter().cloned().map(Symbol::Device)));
        Ok(Some(Self {
            name,
            bytes,
            is_given,
            is_linked: is_given,
            is_shared: false,
            units,
            defines,
            needs,
        }))
    }
}

/// Takes the first member that defines each missing symbol, wherever its archive stands, unless a
/// shared library defines it earlier.
fn pull_members(members: &mut [Member], wanted: &[String]) {
    let mut providers: HashMap<&Symbol, usize> = HashMap::new();
    for (index, member) in members.iter().enumerate().rev() {
        providers.extend(member.defines.iter().map(|symbol| (symbol, index)));
    }
    let given = || members.iter().filter(|member| member.is_given);
    let wanted: Vec<_> = wanted.iter().map(|name| Symbol::Host(name.as_bytes().into())).collect();
    let mut defined: HashSet<&Symbol> = given().flat_map(|member| &member.defines).collect();
    let mut missing: Vec<&Symbol> =
        given().flat_map(|member| &member.needs).chain(&wanted).collect();
    let mut pulled = Vec::new();
    while let Some(symbol) = missing.pop() {
        if let Some(&index) = providers.get(symbol)
            && !defined.contains(symbol)
            && !members[index].is_shared
        {
            defined.extend(&members[index].defines);
            missing.extend(&members[index].needs);
            pulled.push(index);
        }
    }
    pulled.into_iter().for_each(|index| members[index].is_linked = true);
}
