//! The variables of all the text kernels together.

use std::sync::Arc;

use crate::error::{GeometryError, Result, fail};
use crate::kernels::text::{Value, Variable, Variables};

pub(crate) struct Pool {
    /// What messages call all the kernels.
    pub(crate) source: String,
    /// Each kernel with its path, in the order of loading.
    pub(crate) kernels: Vec<(String, Arc<Variables>)>,
}

impl Pool {
    /// Each assignment to a variable with its file, the latest first.
    fn assignments(&self, name: &str) -> impl Iterator<Item = (&String, &Variable)> {
        self.kernels.iter().rev().filter_map(move |(path, all)| Some((path, all.get(name)?)))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.assignments(name).next().is_some()
    }

    /// A variable's values. There are none if it is not set.
    pub(crate) fn values(&self, name: &str) -> Vec<&Value> {
        let mut parts = Vec::new();
        for (_, variable) in self.assignments(name) {
            parts.push(&variable.values);
            if !variable.appends {
                break;
            }
        }
        parts.into_iter().rev().flatten().collect()
    }

    /// The error for a variable that is missing, or is not what is `expected`.
    #[cold]
    pub(crate) fn wrong(&self, name: &str, expected: &str) -> GeometryError {
        GeometryError::new(match self.assignments(name).next() {
            Some((path, variable)) => {
                format!("{path}:{}: {name} must be {expected}", variable.line)
            }
            None => format!("{name} is needed, and is not set in {}", self.source),
        })
    }

    /// A list of numbers, which is empty if the variable is not set.
    pub(crate) fn list(&self, name: &str) -> Result<Vec<f64>> {
        let numbers = self.values(name).into_iter().map(|value| match value {
            Value::Number(number) => Ok(*number),
            _ => Err(self.wrong(name, "numbers")),
        });
        numbers.collect()
    }

    pub(crate) fn numbers<const N: usize>(&self, name: &str) -> Result<[f64; N]> {
        let expected = || if N == 1 { "one number".into() } else { format!("{N} numbers") };
        self.list(name)?.try_into().map_err(|_| self.wrong(name, &expected()))
    }

    pub(crate) fn positive<const N: usize>(&self, name: &str) -> Result<[f64; N]> {
        match self.numbers(name)? {
            numbers if numbers.iter().all(|&number| number > 0.0) => Ok(numbers),
            _ => Err(self.wrong(name, "above zero")),
        }
    }

    pub(crate) fn integer(&self, name: &str) -> Result<i32> {
        match self.numbers(name)? {
            [number] if f64::from(number as i32) == number => Ok(number as i32),
            _ => Err(self.wrong(name, "a whole number")),
        }
    }

    /// One string, in capitals.
    pub(crate) fn word(&self, name: &str) -> Result<String> {
        match self.values(name)[..] {
            [Value::Text(text)] => Ok(text.trim().to_ascii_uppercase()),
            _ => Err(self.wrong(name, "one text in single quotes")),
        }
    }

    /// The names that kernels give to bodies, each with its code. A later one wins.
    pub(crate) fn body_names(&self) -> Result<Vec<(String, i32)>> {
        let (names, codes) = (self.values("NAIF_BODY_NAME"), self.list("NAIF_BODY_CODE")?);
        if names.len() != codes.len() {
            fail!("NAIF_BODY_NAME and NAIF_BODY_CODE differ in length in {}", self.source);
        }
        let pairs = names.into_iter().zip(codes).map(|(name, code)| match name {
            Value::Text(name) => Ok((name.clone(), code as i32)),
            _ => Err(self.wrong("NAIF_BODY_NAME", "texts in single quotes")),
        });
        pairs.collect()
    }
}
