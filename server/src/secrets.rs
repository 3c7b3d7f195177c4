//! Random names, hashes and passwords.

use crate::refusal::Refusal;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use hmac::{Hmac, Mac};
use ludo_env::Seed;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

const KEY_LENGTHS: std::ops::RangeInclusive<usize> = 16..=128;
const MAX_PASSWORD_BYTES: usize = 256;

/// Each hash takes 19 MB and a core for a moment.
static HASHING: Semaphore = Semaphore::const_new(1);

/// 128 random bits, in hexadecimal.
pub fn token() -> String {
    random_hex::<16>()
}

/// 256 random bits, in hexadecimal.
pub fn secret() -> String {
    random_hex::<32>()
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    hex::encode(bytes)
}

pub fn seed() -> Seed {
    Seed::default().plus(getrandom::u64().expect("the system has random numbers"))
}

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// HMAC-SHA256.
pub fn keyed_hash(secret: &str, text: &str) -> [u8; 32] {
    let keyed = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key may have any length");
    keyed.chain_update(text).finalize().into_bytes().into()
}

/// What is stored of the key by which a client is known again.
pub fn key_hash(key: &str) -> Result<String, Refusal> {
    let (least, most) = KEY_LENGTHS.into_inner();
    let wrong = || Refusal::BadRequest(format!("a key is {least} to {most} random characters of your own"));
    KEY_LENGTHS.contains(&key.len()).then(|| sha256(key)).ok_or_else(wrong)
}

pub async fn password_hash(password: String) -> Result<String, Refusal> {
    if password.len() > MAX_PASSWORD_BYTES {
        return Err(Refusal::BadRequest(format!("a password is at most {MAX_PASSWORD_BYTES} bytes long")));
    }
    let hash = slowly(move || Argon2::default().hash_password(password.as_bytes())).await;
    Ok(hash.map_err(Refusal::bad_request)?.to_string())
}

pub async fn check_password(password: String, hash: String) -> Result<(), Refusal> {
    let verdict = slowly(move || Argon2::default().verify_password(password.as_bytes(), hash.as_str())).await;
    verdict.map_err(|_| Refusal::WrongPassword)
}

async fn slowly<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    let turn = HASHING.acquire().await;
    let work = move || {
        let _turn = turn;
        job()
    };
    tokio::task::spawn_blocking(work).await.expect("hashing does not panic")
}
