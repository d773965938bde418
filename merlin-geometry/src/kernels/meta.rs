//! The files that a meta-kernel lists.

use super::text::{Value, Variables};

pub(super) fn listed(variables: &Variables) -> Result<Vec<String>, String> {
    let symbols = strings(variables, "PATH_SYMBOLS")?;
    let folders = strings(variables, "PATH_VALUES")?;
    if symbols.len() != folders.len() {
        let (symbols, folders) = (symbols.len(), folders.len());
        return Err(format!("it has {symbols} PATH_SYMBOLS, but {folders} PATH_VALUES"));
    }
    let expand = |name: &String| {
        let mut parts = name.split('$');
        let mut path = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let fitting = symbols.iter().zip(&folders).filter(|it| part.starts_with(it.0));
            let Some((symbol, folder)) = fitting.max_by_key(|it| it.0.len()) else {
                return Err(format!("`{name}` uses a symbol that is not in PATH_SYMBOLS"));
            };
            path.extend([folder, &part[symbol.len()..]]);
        }
        // A meta-kernel that was written for Windows names the same files.
        Ok(path.replace('\\', "/"))
    };
    strings(variables, "KERNELS_TO_LOAD")?.iter().map(expand).collect()
}

/// The strings of a variable. One that ends in `+` goes on in the next.
fn strings(variables: &Variables, name: &str) -> Result<Vec<String>, String> {
    let (mut whole, mut begun) = (Vec::new(), String::new());
    for value in variables.get(name).iter().flat_map(|variable| &variable.values) {
        let Value::Text(text) = value else {
            return Err(format!("{name} must hold text in single quotes"));
        };
        match text.trim().strip_suffix('+') {
            Some(start) => begun.push_str(start),
            None => whole.push(std::mem::take(&mut begun) + text.trim()),
        }
    }
    if !begun.is_empty() {
        return Err(format!("{name} ends in `+`, but nothing follows"));
    }
    Ok(whole)
}
