//! Fetching the default embedding model, from a model hub or from the hub's cache on this machine.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cells_gateway::{Code, Error, Result, download};

use crate::batteries::signing::checksum;

pub const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

/// Each with its size and its SHA-256.
const FILES: [(&str, u64, &str); 3] = [
    ("config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    ("vocab.txt", 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"),
    ("model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];

pub(super) fn folder(home: &Path) -> PathBuf {
    home.join("model")
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where the hub's own clients keep the model.
fn cached() -> Option<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let hub = path("HF_HUB_CACHE")
        .or_else(|| Some(path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))?.join("hub")))?;
    Some(hub.join(format!("models--{}", MODEL.replace('/', "--"))).join("snapshots").join(REVISION))
}

/// Puts the model in the home, whole or not at all, and gives its folder. `fetching` hears of each download.
pub fn fetch_model(home: &Path, fetching: impl Fn(&str, u64)) -> Result<PathBuf> {
    let folder = folder(home);
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let mut files = Vec::new();
    for (name, size, digest) in FILES {
        let is_right = |bytes: &Vec<u8>| checksum(bytes) == digest;
        let mut copies =
            [folder.clone()].into_iter().chain(cached()).filter_map(|it| fs::read(it.join(name)).ok());
        let mut bytes = copies.find(is_right).unwrap_or_default();
        if bytes.is_empty() {
            fetching(name, size);
            let url = format!("{}/{MODEL}/resolve/{REVISION}/{name}", hub.trim_end_matches('/'));
            download(&url, size + 1, &mut bytes).map_err(|error| {
                error.hint("HF_ENDPOINT names another hub, and [search] model_folder a copy")
            })?;
            if !is_right(&bytes) {
                return Err(Error::new(
                    Code::ToolFailed,
                    format!("{url} does not have the expected checksum"),
                ));
            }
        }
        files.push((name, bytes));
    }
    let install = || {
        let staged = home.join("model.part");
        fs::create_dir_all(&staged)?;
        files.iter().try_for_each(|(name, bytes)| fs::write(staged.join(name), bytes))?;
        if !folder.exists() {
            return fs::rename(&staged, &folder);
        }
        files.iter().try_for_each(|(name, _)| fs::rename(staged.join(name), folder.join(name)))?;
        fs::remove_dir(staged)
    };
    install().map_err(|cause| Error::new(Code::Io, format!("cannot write {}: {cause}", folder.display())))?;
    Ok(folder)
}
