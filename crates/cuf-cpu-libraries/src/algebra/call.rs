//! A routine with its arguments, which are found by the names in its row.

use std::ptr;

use cuf_libraries::{Element, Form, Layout, Parameter, Role, Row, Rule, Shape};
use rustfft::num_complex::Complex64;

use super::system::Argument;
use crate::device::{self, Memory, Rows, Use};

/// Room for the largest scalar, the five numbers of `rotm`.
type Scalar = [f64; 5];

#[derive(Clone)]
pub struct Call {
    pub row: &'static Row,
    /// As `c/words.h` has them.
    words: Vec<i64>,
    /// Copies of the host's scalars, by position.
    scalars: Vec<(usize, Scalar)>,
}

impl Call {
    /// # Safety
    /// There is a word for each of the row's parameters.
    pub unsafe fn read(row: &'static Row, words: *const i64) -> Self {
        // SAFETY: the caller's promise.
        Self::new(row, unsafe { std::slice::from_raw_parts(words, row.parameters.len()) }.into())
    }

    pub fn new(row: &'static Row, words: Vec<i64>) -> Self {
        Self { row, words, scalars: Vec::new() }
    }

    pub fn handle(&self) -> i64 {
        self.words[0]
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.row.parameters.iter().position(|it| it.name == name)
    }

    pub fn find(&self, name: &str) -> Option<i64> {
        let position = self.position(name)?;
        let copy = self.scalars.iter().find(|scalar| scalar.0 == position);
        Some(copy.map_or(self.words[position], |it| it.1.as_ptr().expose_provenance() as i64))
    }

    pub fn get(&self, name: &str) -> i64 {
        self.find(name).unwrap_or_else(|| panic!("{} has no {name}", self.row.symbol))
    }

    pub fn set(&mut self, name: &str, word: i64) {
        let position = self.position(name).expect("the row has it");
        self.words[position] = word;
    }

    pub fn size(&self, name: &str) -> usize {
        self.get(name) as usize
    }

    pub fn real(&self, name: &str) -> f64 {
        f64::from_bits(self.get(name) as u64)
    }

    fn parameter(&self, name: &str) -> &'static Parameter {
        &self.row.parameters[self.position(name).expect("the row has it")]
    }

    /// The address of an element of an array.
    pub fn at<T>(&self, name: &str, index: usize) -> *mut T {
        ptr::with_exposed_provenance_mut(
            self.size(name) + index * self.parameter(name).element.bytes(),
        )
    }

    /// # Safety
    /// That element has been admitted.
    pub unsafe fn load(&self, name: &str, index: usize) -> Complex64 {
        // SAFETY: the caller's promise.
        unsafe {
            match self.parameter(name).element {
                Element::Real(4) => f64::from(*self.at::<f32>(name, index)).into(),
                Element::Real(_) => (*self.at::<f64>(name, index)).into(),
                Element::Complex(4) => {
                    let [real, imaginary] = *self.at::<[f32; 2]>(name, index);
                    Complex64::new(real.into(), imaginary.into())
                }
                _ => *self.at(name, index),
            }
        }
    }

    /// # Safety
    /// As for [`Self::load`].
    pub unsafe fn store(&self, name: &str, index: usize, value: Complex64) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.parameter(name).element {
                Element::Real(4) => *self.at(name, index) = value.re as f32,
                Element::Real(_) => *self.at(name, index) = value.re,
                Element::Complex(4) => *self.at(name, index) = [value.re as f32, value.im as f32],
                _ => *self.at(name, index) = value,
            }
        }
    }

    /// As BLAS takes it.
    pub fn argument(&self, name: &str) -> Argument {
        match self.parameter(name).form {
            Form::Value(Rule::Letters(letters)) => {
                Argument::Letter(letters.as_bytes()[self.size(name)])
            }
            Form::Value(_) => Argument::Integer(self.get(name) as i32),
            _ => Argument::Address(self.size(name)),
        }
    }

    /// The names have spaces between them.
    pub fn arguments(&self, names: &str) -> Vec<Argument> {
        names.split(' ').map(|name| self.argument(name)).collect()
    }

    /// The name of BLAS's or LAPACK's routine of this precision.
    pub fn routine(&self, stem: &str) -> String {
        let letter = match self.row.precision {
            Element::Real(4) => 's',
            Element::Real(_) => 'd',
            Element::Complex(4) => 'c',
            _ => 'z',
        };
        format!("{letter}{stem}")
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.row.precision, Element::Complex(_))
    }

    pub fn is_valid(&self) -> bool {
        let each = || self.row.parameters.iter().zip(&self.words);
        let is_in_range = |(parameter, &word): (&Parameter, &i64)| match parameter.form {
            Form::Value(Rule::NotNegative) => word >= 0,
            Form::Value(Rule::NotZero) => word != 0,
            Form::Value(Rule::Letters(letters)) => (0..letters.len() as i64).contains(&word),
            Form::Out | Form::Scalar { .. } => word != 0,
            _ => true,
        };
        let is_short = |parameter: &Parameter| match parameter.form {
            Form::Array { shape, .. } => shape.is_short(&|name| self.get(name)),
            _ => false,
        };
        each().all(is_in_range) && !self.row.parameters.iter().any(is_short)
    }

    fn admit(
        &self,
        parameter: &Parameter,
        [height, length, step]: [usize; 3],
        memory: Memory,
        is_written: bool,
    ) {
        let [width, pitch] = [length, step].map(|it| it.saturating_mul(parameter.element.bytes()));
        let rows = Rows { start: self.size(parameter.name), pitch, width, height };
        device::admit(
            &self.row.symbol,
            parameter.name,
            rows,
            memory,
            if is_written { Use::Write } else { Use::Read },
        );
    }

    pub fn admit_scalars(&self, memory: Memory) {
        for parameter in &self.row.parameters {
            if let Form::Scalar { count, role } = parameter.form {
                self.admit(parameter, [1, count, 0], memory, role != Role::Read);
            }
        }
    }

    /// The program may change them before the work is done.
    ///
    /// # Safety
    /// The scalars are the host's.
    pub unsafe fn copy_scalars(&mut self) {
        for (position, parameter) in self.row.parameters.iter().enumerate() {
            if let Form::Scalar { role: Role::Read, count } = parameter.form {
                let (mut copy, bytes) = (Scalar::default(), count * parameter.element.bytes());
                // SAFETY: the caller's promise.
                unsafe {
                    copy.as_mut_ptr().cast::<u8>().copy_from(self.at(parameter.name, 0), bytes)
                };
                self.scalars.push((position, copy));
            }
        }
    }

    /// Gives `work` each member of the batch as a call of its own, with its number and its arrays admitted.
    pub fn for_each_member(&self, work: impl Fn(&Self, usize)) {
        let (count, mut member) = (self.find("batchCount").unwrap_or(1) as usize, self.clone());
        for number in 0..count {
            for (position, parameter) in self.row.parameters.iter().enumerate() {
                let Form::Array { shape, is_optional, .. } = parameter.form else { continue };
                let runs @ [count, length, _] = shape.runs(&|name| self.get(name));
                // An array that all the members share is admitted once.
                let is_new = number == 0 || !matches!(shape.layout(), Layout::Single);
                if is_new && count.min(length) > 0 && !(is_optional && self.words[position] == 0) {
                    member.words[position] = self.member_of(parameter, shape, number);
                    member.admit(parameter, runs, Memory::Device, parameter.is_written);
                }
            }
            work(&member, number);
        }
    }

    fn member_of(
        &self,
        &Parameter { name, element, .. }: &Parameter,
        shape: Shape,
        number: usize,
    ) -> i64 {
        match shape.layout() {
            Layout::Single => self.get(name),
            Layout::Strided(stride) => {
                self.get(name) + self.get(stride) * (number * element.bytes()) as i64
            }
            Layout::Listed => {
                let slot = self.size(name) + number * size_of::<i64>();
                device::admit(
                    &self.row.symbol,
                    name,
                    Rows::one(slot, size_of::<i64>()),
                    Memory::Device,
                    Use::Read,
                );
                // SAFETY: it has just been checked.
                unsafe { *ptr::with_exposed_provenance(slot) }
            }
        }
    }
}
