//! Telling a value that the app spelled differently from one that it changed.

/// A finite number in plain notation.
pub fn parse_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Equal, or equal in the single precision that browsers keep values in.
pub fn same_number(seen: f64, wanted: f64) -> bool {
    seen == wanted || seen == f64::from(wanted as f32) || (seen - wanted).abs() <= wanted.abs() * 1e-14
}

/// Whether `text` is that number, give or take its format and a unit on either side.
pub fn shows_number(text: &str, number: f64) -> bool {
    let figure = text.trim_matches(|c: char| !c.is_ascii_digit() && !"-−.,".contains(c));
    amounts(figure).iter().any(|amount| same_number(number, *amount))
}

/// Whether `seen` says what `wanted` says, in another format.
pub fn is_reformatted(wanted: &str, seen: &str) -> bool {
    let letters_and_digits =
        |text: &str| -> String { text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect() };
    let (wanted_amounts, seen_amounts) = (amounts(wanted), amounts(seen));
    if !wanted_amounts.is_empty() && !seen_amounts.is_empty() {
        return wanted_amounts.iter().any(|amount| seen_amounts.contains(amount));
    }
    let essence = letters_and_digits(wanted);
    !essence.is_empty() && (essence == letters_and_digits(seen) || is_same_date(wanted, seen))
}

/// What `text` is worth as an amount, read with a decimal point and with a decimal comma.
fn amounts(text: &str) -> Vec<f64> {
    let is_unit = |c: char| !c.is_ascii_digit() && !"-−.,".contains(c) && !c.is_lowercase();
    let figure = text.trim_matches(is_unit).replace('−', "-").replace([' ', '\u{a0}', '\u{202f}', '\''], "");
    let read = |group: char, point: char| {
        let (whole, fraction) = figure.split_once(point).unwrap_or((&figure, "0"));
        let well_grouped = whole.split(group).skip(1).all(|digits| digits.len() == 3);
        parse_number(&format!("{}.{fraction}", whole.replace(group, ""))).filter(|_| well_grouped)
    };
    // Letters around digits are a code (INV-7, A12) unless a space sets them off as a unit (12 EUR).
    let is_code =
        text.split_whitespace().any(|word| word.contains(char::is_alphabetic) && word.contains(char::is_numeric));
    if is_code || !figure.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    [read(',', '.'), read('.', ',')].into_iter().flatten().collect()
}

/// The same three or more numbers, in any order and with any padding.
fn is_same_date(wanted: &str, seen: &str) -> bool {
    let numbers = |text: &str| {
        let parts = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
        let mut numbers = parts.map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()?;
        numbers.sort_unstable();
        (numbers.len() >= 3).then_some(numbers)
    };
    numbers(wanted).is_some_and(|wanted| Some(wanted) == numbers(seen))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_is_a_reformatting() {
        for (wanted, seen) in [
            ("1200", "1,200.00"),
            ("1200.5", "1.200,50 €"),
            ("1200", "$1,200"),
            ("1200", "1 200,00 EUR"),
            ("007", "7"),
            ("de89 3704", "DE893704"),
            ("5551234567", "(555) 123-4567"),
            ("2026-1-5", "05.01.2026"),
            (" acme ", "ACME"),
        ] {
            assert!(is_reformatted(wanted, seen), "{wanted} -> {seen}");
        }
    }

    #[test]
    fn a_number_is_seen_through_its_unit_but_not_in_a_date() {
        assert!(shows_number("4 kg", 4.0) && shows_number("$-1,200.50", -1200.5) && shows_number("0,1", 0.1));
        assert!(!shows_number("1 Jan 2000", 1.0) && !shows_number("1/1/00", 1.0) && !shows_number("", 0.0));
    }

    #[test]
    fn another_meaning_is_not() {
        for (wanted, seen) in [
            ("1.5", "15"),
            ("-5", "5"),
            ("1200", "120"),
            ("abcdef", "abc"),
            ("a1b2", "12"),
            ("A12", "12"),
            ("12 apples", "12"),
            ("abc", ""),
            ("", "abc"),
            ("!!", ""),
        ] {
            assert!(!is_reformatted(wanted, seen), "{wanted} -> {seen}");
        }
    }
}
