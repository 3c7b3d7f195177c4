//! Lists the files of the built board, to be compiled into the server, if `LUDO_BOARD_INSIDE` names its folder.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=LUDO_BOARD_INSIDE");
    let mut files = String::new();
    if let Some(folder) = env::var_os("LUDO_BOARD_INSIDE").map(PathBuf::from) {
        println!("cargo::rerun-if-changed={}", folder.display());
        // The server has the shipped networks already.
        for entry in walkdir::WalkDir::new(&folder).into_iter().filter_entry(|entry| entry.file_name() != "evaluators")
        {
            let path = entry?.into_path();
            if path.is_file() {
                writeln!(files, "({:?}, include_bytes!({path:?})),", path.strip_prefix(&folder)?)?;
            }
        }
    }
    let built_at = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    let board = format!("Inside {{ files: &[{files}], built_at: {built_at} }}");
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("board.rs"), board)?)
}
