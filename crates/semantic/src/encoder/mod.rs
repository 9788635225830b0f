//! A sentence-embedding model on the CPU: a BERT encoder, whose tokens are averaged.

mod weights;
mod wordpiece;

use std::ops::Range;
use std::path::Path;

use ndarray::{Array1, Array2, Axis, s};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use weights::{Table, Weights};
use wordpiece::WordPiece;

/// Sentence models are trained on no more pieces than this.
const MOST_PIECES: usize = 256;

/// Why a model cannot be used.
#[derive(Clone, Debug)]
pub struct ModelError(pub String);

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Encoder {
    config: Config,
    tokenizer: WordPiece,
    weights: Weights,
    /// Half the model, of which a text needs a few rows.
    words: Table,
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

struct Linear {
    /// A row for each input. The file has it the other way, in which a short text takes several times as long.
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    scale: Array1<f32>,
    shift: Array1<f32>,
    epsilon: f32,
}

fn read(folder: &Path, name: &str) -> Result<String, ModelError> {
    let bytes = std::fs::read(folder.join(name));
    match encoding_rs::UTF_8
        .decode(&bytes.map_err(|cause| ModelError(format!("{name} cannot be read: {cause}")))?)
    {
        (text, _, false) => Ok(text.into()),
        (_, encoding, true) => Err(ModelError(format!("{name} is not valid {}", encoding.name()))),
    }
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, ModelError> {
    serde_json::from_str(&read(folder, name)?).map_err(|cause| ModelError(format!("{name}: {cause}")))
}

impl Encoder {
    /// Opens a folder with `config.json`, `vocab.txt` and `model.safetensors`.
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        let kind: Value = read_json(folder, "config.json")?;
        if kind["model_type"] != "bert" || kind["hidden_act"] != "gelu" {
            return Err(ModelError("config.json is not that of a BERT model with GELU".into()));
        }
        let config: Config = read_json(folder, "config.json")?;
        let (width, wide, heads) = (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        if width == 0
            || !width.is_multiple_of(heads)
            || config.type_vocab_size == 0
            || config.max_position_embeddings < 3
        {
            return Err(ModelError("the sizes in config.json do not fit together".into()));
        }
        let casing = "tokenizer_config.json";
        let is_cased =
            folder.join(casing).exists() && read_json::<Value>(folder, casing)?["do_lower_case"] == false;
        let tokenizer = WordPiece::new(&read(folder, "vocab.txt")?, !is_cased)?;
        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let norm = |name: &str| {
            Ok(Norm {
                scale: weights.vector(&format!("{name}.LayerNorm.weight"), width)?,
                shift: weights.vector(&format!("{name}.LayerNorm.bias"), width)?,
                epsilon: config.layer_norm_eps,
            })
        };
        let layer = |number| {
            let linear = |name, outputs, inputs| {
                let name = format!("encoder.layer.{number}.{name}");
                let weight = weights.matrix(&format!("{name}.weight"), outputs, inputs)?;
                Ok(Linear {
                    weight: weight.t().as_standard_layout().into_owned(),
                    bias: weights.vector(&format!("{name}.bias"), outputs)?,
                })
            };
            Ok(Layer {
                query: linear("attention.self.query", width, width)?,
                key: linear("attention.self.key", width, width)?,
                value: linear("attention.self.value", width, width)?,
                attended: linear("attention.output.dense", width, width)?,
                attended_norm: norm(&format!("encoder.layer.{number}.attention.output"))?,
                widen: linear("intermediate.dense", wide, width)?,
                narrow: linear("output.dense", width, wide)?,
                norm: norm(&format!("encoder.layer.{number}.output"))?,
            })
        };
        let embeddings =
            |name, rows| weights.matrix(&format!("embeddings.{name}_embeddings.weight"), rows, width);
        Ok(Self {
            words: weights.table("embeddings.word_embeddings.weight", config.vocab_size, width)?,
            // Every text is a first sentence, so that sentence's embedding is added once for all.
            positions: embeddings("position", config.max_position_embeddings)?
                + embeddings("token_type", config.type_vocab_size)?.row(0),
            norm: norm("embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, ModelError>>()?,
            config,
            tokenizer,
            weights,
        })
    }

    /// A few of its weights, which tell it from another model.
    pub fn sample(&self) -> Vec<u8> {
        let last = self.layers.last().map_or(&self.norm.shift, |layer| &layer.narrow.bias);
        last.iter().flat_map(|weight| weight.to_le_bytes()).collect()
    }

    /// A vector for each text. Their tokens share one matrix, with no padding.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let most = MOST_PIECES.min(self.positions.nrows());
        let texts: Vec<_> = texts.iter().map(|text| self.tokenizer.pieces(text, most)).collect();
        let mut tokens = Array2::zeros((texts.iter().map(Vec::len).sum(), self.config.hidden_size));
        let mut spans: Vec<Range<usize>> = Vec::new();
        for pieces in texts {
            let start = spans.last().map_or(0, |span| span.end);
            for (position, &piece) in pieces.iter().enumerate() {
                let token = self.weights.row(&self.words, piece as usize)? + self.positions.row(position);
                tokens.row_mut(start + position).assign(&token);
            }
            spans.push(start..start + pieces.len());
        }
        let heads = self.config.num_attention_heads;
        let tokens =
            self.layers.iter().fold(self.norm.of(tokens), |tokens, layer| layer.of(tokens, &spans, heads));
        let mean =
            |span: Range<usize>| tokens.slice(s![span.clone(), ..]).sum_axis(Axis(0)) / span.len() as f32;
        Ok(spans.into_iter().map(|span| mean(span).to_vec()).collect())
    }
}

impl Layer {
    fn of(&self, tokens: Array2<f32>, spans: &[Range<usize>], heads: usize) -> Array2<f32> {
        let (queries, keys, values) = (self.query.of(&tokens), self.key.of(&tokens), self.value.of(&tokens));
        let (mut mixed, width) = (Array2::zeros(tokens.raw_dim()), tokens.ncols() / heads);
        for (span, head) in spans.iter().flat_map(|span| (0..heads).map(move |head| (span, head))) {
            let part = s![span.clone(), head * width..(head + 1) * width];
            let mut attention = queries.slice(part).dot(&keys.slice(part).t()) / (width as f32).sqrt();
            for mut row in attention.rows_mut() {
                let top = row.fold(f32::MIN, |top, &score| top.max(score));
                row.mapv_inplace(|score| (score - top).exp());
                row /= row.sum();
            }
            mixed.slice_mut(part).assign(&attention.dot(&values.slice(part)));
        }
        let tokens = self.attended_norm.of(self.attended.of(&mixed) + tokens);
        self.norm.of(self.narrow.of(&self.widen.of(&tokens).mapv_into(gelu)) + tokens)
    }
}

impl Linear {
    fn of(&self, tokens: &Array2<f32>) -> Array2<f32> {
        tokens.dot(&self.weight) + &self.bias
    }
}

impl Norm {
    fn of(&self, mut tokens: Array2<f32>) -> Array2<f32> {
        let width = tokens.ncols() as f32;
        for mut token in tokens.rows_mut() {
            token -= token.sum() / width;
            token *= (token.dot(&token) / width + self.epsilon).sqrt().recip();
        }
        tokens * &self.scale + &self.shift
    }
}

/// By an approximation of erfc, within 3e-7, that needs no exponential and so is vectorised.
fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let z = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let base = TERMS.iter().fold(0.0, |sum, term| sum * z + term);
    let erfc = (0..4).fold(base, |power: f32, _| power * power).recip();
    x.max(0.0) - 0.5 * x.abs() * erfc
}
