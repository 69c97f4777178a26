//! Text that is written once and shown on a terminal or in Markdown.

#[derive(Default)]
pub struct Page(Vec<Block>);

enum Block {
    Heading(usize, String),
    Paragraph(String),
    List(Vec<String>),
    /// Its language, and its text.
    Code(&'static str, String),
}

impl Page {
    pub fn heading(&mut self, level: usize, text: impl Into<String>) {
        self.0.push(Block::Heading(level, text.into()));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.0.extend((!text.is_empty()).then(|| Block::Paragraph(text.to_owned())));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.0.extend(Some(Vec::from_iter(items)).filter(|items| !items.is_empty()).map(Block::List));
    }

    pub fn code(&mut self, language: &'static str, text: &str) {
        self.0.push(Block::Code(language, text.trim_end().to_owned()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn plain(&self) -> String {
        self.render(|block| match block {
            Block::Heading(_, text) => text.replace('`', "") + "\n",
            Block::Paragraph(text) => wrapped(text, "  ", "  "),
            Block::List(items) => items.iter().map(|item| wrapped(item, "  - ", "    ")).collect(),
            Block::Code(_, text) => {
                text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
            }
        })
    }

    pub fn markdown(&self) -> String {
        self.render(|block| match block {
            Block::Heading(level, text) => format!("{} {text}\n", "#".repeat(*level)),
            Block::Paragraph(text) => format!("{text}\n"),
            Block::List(items) => items.iter().map(|item| format!("- {item}\n")).collect(),
            Block::Code(language, text) => format!("```{language}\n{text}\n```\n"),
        })
    }

    fn render(&self, block: impl Fn(&Block) -> String) -> String {
        self.0.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    const WIDTH: usize = 80;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("{indent}{word}")),
            None => lines.push(format!("{first_indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
