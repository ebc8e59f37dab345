# The paper's checkable claims. docs/report.md explains the rules.
#
# says, where: the claim in our words, and its place in the paper.
# statistic:   what we compute for it. It stands in `table` of `study`, in the rows that match
#              `rows`. "=name" is the run's entry for that model; the primary one stands in for Gemma.
# pick:        of those rows, `all` (each must hold), the `last`, or those of the `same model`.
# column:      for a count, the column that holds it.
# paper:       the paper's value, a range, or a value for each entry of the column `by`.
# paper_column: in place of `paper`, the table's own column that gives each row's target.
# rule:        what decides it. `elsewhere` replaces the rule on other models or data.
# uses:        models besides the encoders that the paper's version of the study needs.
# needs:       what a run lacks if it has no such rows.
# differs_by_model: the paper's other encoders have a claim of their own, so cannot stand in.

- id: texts-kept
  where: Section 4
  says: The filter keeps 172,750 texts.
  statistic: Texts kept
  study: filter
  table: counts
  pick: last
  column: texts
  paper: 172750
  rule: count

- id: estimators-agree
  where: Section 5.1, Figure 2
  says: All estimators correlate, under all encoders.
  statistic: r of each pair
  study: agreement
  table: correlations
  rows: {texts: all, scope: pooled}
  paper: [0.45, null]
  elsewhere: positive
  rule: bounds

- id: phd-tracks-others
  where: Section 5.1
  says: PHD tracks each other estimator on the same embeddings.
  statistic: r of PHD with each
  study: agreement
  table: correlations
  rows: {estimator: phd, texts: all, scope: pooled}
  pick: same model
  paper: [0.67, null]
  elsewhere: positive
  rule: bounds

- id: narrow-band
  where: Section 5.1
  says: Well-formed texts concentrate between 5 and 15.
  statistic: Share of kept texts with PHD in that band, taking "concentrate" as 90%
  study: agreement
  table: band
  rows: {estimator: phd, texts: all}
  paper: [0.9, null]
  rule: bounds

- id: entropy-raw
  where: Figure 1
  says: PHD rises with cross-entropy.
  statistic: r with mean cross-entropy
  study: entropy
  table: correlations
  rows: {model: =gemma-2-2b, measure: cross_entropy, treatment: as is, texts: all, scope: pooled}
  rule: positive

- id: entropy-paper-control
  where: Section 2.1, Figure 1
  says: Controlled for length, PHD and cross-entropy are uncorrelated.
  statistic: "The paper's statistic: r with mean cross-entropy divided by length"
  study: entropy
  table: correlations
  rows: {model: =gemma-2-2b, measure: cross_entropy, treatment: divided by length, texts: all,
    scope: pooled}
  rule: uncorrelated

- id: entropy-partial
  where: Section 2.1
  says: Controlled for length, PHD and cross-entropy are uncorrelated.
  statistic: "A sounder statistic: partial r given log length"
  study: entropy
  table: correlations
  rows: {model: =gemma-2-2b, measure: cross_entropy, treatment: given log length, texts: all,
    scope: pooled}
  rule: uncorrelated

- id: gzip
  where: Section 5.2, Figure 3
  says: Texts that compress less have a higher PHD.
  statistic: r with the gzip ratio
  study: compression
  table: correlations
  rows: {model: =gemma-2-2b, texts: all, scope: pooled}
  paper: [0.3, null]
  elsewhere: positive
  rule: bounds

- id: gzip-wedge
  where: Section 5.2, Figure 3
  says: PHD lies between about 10 and 25 times the gzip ratio.
  statistic: Share of kept texts in that wedge, taking "about" as 90%
  study: compression
  table: wedge
  rows: {model: =gemma-2-2b, texts: all}
  paper: [0.9, null]
  rule: bounds

- id: ev-peak
  where: Section 5.2, Figure 12
  says: PHD goes most closely with the variance in about 60 components.
  statistic: The k of the most negative r, taking "about" as a third either way
  study: isotropy
  table: peaks
  rows: {model: =gemma-2-2b, estimator: phd}
  paper: [40, 80]
  rule: bounds

- id: isotropy-weak
  where: Section 5.2
  says: Isotropy goes only weakly with PHD.
  statistic: r with resultant length
  study: isotropy
  table: correlations
  rows: {model: =gemma-2-2b, estimator: phd, measure: resultant_length, scope: pooled}
  rule: weak

- id: mev-negative
  where: Appendix B.3
  says: PHD falls as the first component explains more.
  statistic: r with maximal explained variance
  study: isotropy
  table: correlations
  rows: {model: =gemma-2-2b, estimator: phd, measure: mev, scope: pooled}
  rule: negative

- id: length-threshold
  where: Section 5.2, Figure 13
  says: PHD varies more below 150 tokens than above.
  statistic: Standard deviation of short texts over that of long ones
  study: length
  table: spread_ratio
  rows: {model: =gemma-2-2b}
  paper: [1, null]
  elsewhere: bounds
  rule: bounds

- id: cohesion-signs-gemma
  differs_by_model: true
  where: Table 7
  says: Under Gemma, PHD rises with lexical diversity and falls with overlap.
  statistic: Sign of r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =gemma-2-2b, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: &gemma
    bigram_lemma_ttr: 0.446
    function_mattr: 0.493
    lemma_mattr: 0.469
    trigram_lemma_ttr: 0.452
    adjacent_overlap_2_cw_sent: -0.404
    adjacent_overlap_2_all_sent: -0.368
    noun_ttr: 0.339
    repeated_content_lemmas: -0.357
    content_ttr: 0.330
    adjacent_overlap_cw_sent: -0.370
    negative_logical: 0.279
    adjacent_overlap_all_sent: -0.358
    adjacent_overlap_2_noun_sent: -0.344
    repeated_content_and_pronoun_lemmas: -0.274
    adjacent_overlap_noun_sent: -0.309
    adjacent_overlap_2_fw_sent: -0.310
    adj_ttr: 0.284
    adjacent_overlap_fw_sent: -0.316
    lemma_ttr: 0.226
    adjacent_overlap_2_argument_sent: -0.257
    adjacent_overlap_2_noun_sent_div_seg: -0.298
    adjacent_overlap_2_cw_sent_div_seg: -0.280
    argument_ttr: 0.182
    adjacent_overlap_noun_sent_div_seg: -0.282
    adjacent_overlap_2_adj_sent: -0.276
    adjacent_overlap_argument_sent: -0.227
    adjacent_overlap_cw_sent_div_seg: -0.270
    adjacent_overlap_2_verb_sent: -0.233
    adjacent_overlap_binary_noun_sent: -0.241
    adjacent_overlap_binary_2_noun_sent: -0.239
    adjacent_overlap_adj_sent: -0.247
    sentence_linking: 0.320
    adjacent_overlap_2_argument_sent_div_seg: -0.227
    adjacent_overlap_argument_sent_div_seg: -0.213
    function_ttr: 0.153
    adjacent_overlap_verb_sent: -0.219
    all_temporal: 0.274
    opposition: 0.279
    determiners: -0.216
    adjacent_overlap_binary_cw_sent: -0.199
    adjacent_overlap_all_sent_div_seg: -0.195
    adjacent_overlap_2_adj_sent_div_seg: -0.223
    adjacent_overlap_binary_2_adj_sent: -0.214
    verb_ttr: 0.127
    adjacent_overlap_2_all_sent_div_seg: -0.173
    adjacent_overlap_adj_sent_div_seg: -0.208
    adjacent_overlap_binary_adj_sent: -0.202
    adjacent_overlap_binary_2_cw_sent: -0.171
    all_negative: 0.259
    pronoun_density: 0.276
  rule: sign

- id: cohesion-sizes-gemma
  differs_by_model: true
  where: Table 7
  says: Under Gemma, those correlations have the tabled sizes.
  statistic: r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =gemma-2-2b, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: *gemma
  elsewhere: untested
  rule: correlation

- id: cohesion-signs-qwen
  where: Table 7
  says: Under Qwen, PHD rises with lexical diversity and falls with overlap.
  statistic: Sign of r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =Qwen2.5-1.5B, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: &qwen
    bigram_lemma_ttr: 0.530
    function_mattr: 0.503
    lemma_mattr: 0.479
    trigram_lemma_ttr: 0.534
    adjacent_overlap_2_cw_sent: -0.486
    adjacent_overlap_2_all_sent: -0.466
    noun_ttr: 0.433
    repeated_content_lemmas: -0.426
    content_ttr: 0.416
    adjacent_overlap_cw_sent: -0.434
    negative_logical: 0.235
    adjacent_overlap_all_sent: -0.438
    adjacent_overlap_2_noun_sent: -0.436
    repeated_content_and_pronoun_lemmas: -0.365
    adjacent_overlap_noun_sent: -0.387
    adjacent_overlap_2_fw_sent: -0.386
    adj_ttr: 0.360
    adjacent_overlap_fw_sent: -0.379
    lemma_ttr: 0.314
    adjacent_overlap_2_argument_sent: -0.354
    adjacent_overlap_2_noun_sent_div_seg: -0.351
    adjacent_overlap_2_cw_sent_div_seg: -0.352
    argument_ttr: 0.284
    adjacent_overlap_noun_sent_div_seg: -0.328
    adjacent_overlap_2_adj_sent: -0.324
    adjacent_overlap_argument_sent: -0.306
    adjacent_overlap_cw_sent_div_seg: -0.328
    adjacent_overlap_2_verb_sent: -0.297
    adjacent_overlap_binary_noun_sent: -0.306
    adjacent_overlap_binary_2_noun_sent: -0.316
    adjacent_overlap_adj_sent: -0.279
    sentence_linking: 0.254
    adjacent_overlap_2_argument_sent_div_seg: -0.295
    adjacent_overlap_argument_sent_div_seg: -0.272
    function_ttr: 0.217
    adjacent_overlap_verb_sent: -0.262
    all_temporal: 0.253
    opposition: 0.232
    determiners: -0.238
    adjacent_overlap_binary_cw_sent: -0.277
    adjacent_overlap_all_sent_div_seg: -0.274
    adjacent_overlap_2_adj_sent_div_seg: -0.263
    adjacent_overlap_binary_2_adj_sent: -0.263
    verb_ttr: 0.216
    adjacent_overlap_2_all_sent_div_seg: -0.264
    adjacent_overlap_adj_sent_div_seg: -0.238
    adjacent_overlap_binary_adj_sent: -0.239
    adjacent_overlap_binary_2_cw_sent: -0.267
    all_negative: 0.191
    pronoun_density: 0.202
  rule: sign

- id: cohesion-sizes-qwen
  where: Table 7
  says: Under Qwen, those correlations have the tabled sizes.
  statistic: r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =Qwen2.5-1.5B, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: *qwen
  elsewhere: untested
  rule: correlation

- id: cohesion-signs-roberta
  where: Table 7
  says: Under RoBERTa, PHD rises with lexical diversity and falls with overlap.
  statistic: Sign of r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =roberta-base, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: &roberta
    bigram_lemma_ttr: 0.684
    function_mattr: 0.659
    lemma_mattr: 0.706
    trigram_lemma_ttr: 0.609
    adjacent_overlap_2_cw_sent: -0.600
    adjacent_overlap_2_all_sent: -0.576
    noun_ttr: 0.636
    repeated_content_lemmas: -0.613
    content_ttr: 0.629
    adjacent_overlap_cw_sent: -0.554
    negative_logical: 0.295
    adjacent_overlap_all_sent: -0.545
    adjacent_overlap_2_noun_sent: -0.552
    repeated_content_and_pronoun_lemmas: -0.565
    adjacent_overlap_noun_sent: -0.508
    adjacent_overlap_2_fw_sent: -0.437
    adj_ttr: 0.481
    adjacent_overlap_fw_sent: -0.425
    lemma_ttr: 0.565
    adjacent_overlap_2_argument_sent: -0.493
    adjacent_overlap_2_noun_sent_div_seg: -0.382
    adjacent_overlap_2_cw_sent_div_seg: -0.376
    argument_ttr: 0.522
    adjacent_overlap_noun_sent_div_seg: -0.375
    adjacent_overlap_2_adj_sent: -0.382
    adjacent_overlap_argument_sent: -0.447
    adjacent_overlap_cw_sent_div_seg: -0.370
    adjacent_overlap_2_verb_sent: -0.363
    adjacent_overlap_binary_noun_sent: -0.337
    adjacent_overlap_binary_2_noun_sent: -0.327
    adjacent_overlap_adj_sent: -0.341
    sentence_linking: 0.285
    adjacent_overlap_2_argument_sent_div_seg: -0.336
    adjacent_overlap_argument_sent_div_seg: -0.331
    function_ttr: 0.446
    adjacent_overlap_verb_sent: -0.333
    all_temporal: 0.272
    opposition: 0.287
    determiners: -0.342
    adjacent_overlap_binary_cw_sent: -0.284
    adjacent_overlap_all_sent_div_seg: -0.283
    adjacent_overlap_2_adj_sent_div_seg: -0.264
    adjacent_overlap_binary_2_adj_sent: -0.258
    verb_ttr: 0.375
    adjacent_overlap_2_all_sent_div_seg: -0.259
    adjacent_overlap_adj_sent_div_seg: -0.249
    adjacent_overlap_binary_adj_sent: -0.247
    adjacent_overlap_binary_2_cw_sent: -0.249
    all_negative: 0.217
    pronoun_density: 0.183
  rule: sign

- id: cohesion-sizes-roberta
  where: Table 7
  says: Under RoBERTa, those correlations have the tabled sizes.
  statistic: r for each of the 50 indices
  study: cohesion
  table: correlations
  rows: {model: =roberta-base, estimator: phd, texts: all, scope: pooled}
  by: index
  paper: *roberta
  elsewhere: untested
  rule: correlation

- id: syntax-weak
  where: Appendix C.2, Figure 15
  says: Syntactic diversity goes only weakly with PHD.
  statistic: r with syntactic diversity
  study: syntax
  table: correlations
  rows: {model: =gemma-2-2b, measure: syntactic_diversity, texts: all, scope: pooled}
  rule: weak

- id: pos-weak
  where: Appendix C.2
  says: POS compression goes only weakly with PHD.
  statistic: r with POS compression, taken in either direction
  study: syntax
  table: correlations
  rows: {model: =gemma-2-2b, measure: [pos_compression, pos_compression_inverse], texts: all,
    scope: pooled}
  rule: weak

- id: genre-order
  where: Section 5.3, Figure 5
  says: PHD rises from science to news to opinion.
  statistic: Difference between each two groups' means
  study: genres
  table: contrasts
  rows: {model: =gemma-2-2b, statistic: mean over texts}
  rule: positive

- id: genre-order-domains
  where: Section 5.3, Figure 5
  says: PHD rises from science to news to opinion.
  statistic: The same, with every domain weighing the same
  study: genres
  table: contrasts
  rows: {model: =gemma-2-2b, statistic: mean of domain means}
  rule: positive

- id: genre-order-matched
  where: Section 5.3
  says: PHD rises from science to news to opinion.
  statistic: "A sounder statistic: the same on the first 150 tokens of each text"
  study: matched_length
  table: contrasts
  rows: {model: =gemma-2-2b, statistic: mean over texts}
  rule: positive

- id: genre-ranges
  where: Section 5.3
  says: The groups' means are 7.5 to 8, 8 to 9 and 9 to 10.5.
  statistic: Each group's mean PHD
  study: genres
  table: groups
  rows: {model: =gemma-2-2b, statistic: mean over texts}
  by: group
  paper: {Science & Tech: [7.5, 8], News & Info: [8, 9], Opinion & Forum: [9, 10.5]}
  rule: mean

- id: genre-order-encoders
  where: Figure 6
  says: Every encoder orders the groups the same way.
  statistic: Difference between each two groups' means, under each encoder
  study: genres
  table: contrasts
  rows: {statistic: mean over texts}
  rule: positive

- id: domain-order-encoders
  where: Section 5.3
  says: Encoders order the domains almost identically.
  statistic: Rank correlation of domain means, taking "almost" as 0.8
  study: genres
  table: encoders
  paper: [0.8, null]
  elsewhere: positive
  rule: bounds

- id: reading-level
  where: Section 5.3, Figure 25
  says: PHD rises with reading level.
  statistic: Change in PHD between each two levels of an article
  study: reading_level
  table: changes
  rows: {measure: phd}
  rule: positive

- id: reading-level-matched
  where: Section 5.3
  says: PHD rises with reading level.
  statistic: "A sounder statistic: the same on the first 150 tokens of each text"
  study: reading_level
  table: changes
  rows: {measure: phd_matched}
  rule: positive

- id: reading-level-means
  where: Section 5.3
  says: Elementary texts average 9.5, and advanced ones 12.5.
  statistic: Mean PHD at each level
  study: reading_level
  table: levels
  rows: {measure: phd}
  by: level
  paper: {elementary: 9.5, advanced: 12.5}
  rule: mean

- id: model-size
  where: Section 5.1, Figure 11
  says: Within a family, PHD grows with model size.
  statistic: Change in PHD from the smallest model to the largest
  study: model_size
  table: changes
  rows: {measure: phd}
  pick: last
  uses: [Qwen3-0.6B-Base, Qwen3-1.7B-Base, Qwen3-4B-Base, Qwen3-8B-Base, Qwen3-14B-Base]
  rule: positive

- id: model-size-medians
  where: Table 3
  says: The Qwen3 models have the tabled median PHD.
  statistic: Each model's median. The 32B one is left out, as its base model is not public
  study: model_size
  table: medians
  rows: {measure: phd}
  by: model
  paper:
    =Qwen3-0.6B-Base: 9.429
    =Qwen3-1.7B-Base: 9.534
    =Qwen3-4B-Base: 10.063
    =Qwen3-8B-Base: 9.601
    =Qwen3-14B-Base: 10.046
  uses: [Qwen3-0.6B-Base, Qwen3-1.7B-Base, Qwen3-4B-Base, Qwen3-8B-Base, Qwen3-14B-Base]
  rule: mean

- id: transformation-medians-gemma
  differs_by_model: true
  where: Table 8
  says: Under Gemma, the transformed texts have the tabled PHD.
  statistic: Median PHD before and after each transformation
  study: transformations
  table: medians
  rows: {model: =gemma-2-2b, texts: all, measure: phd}
  by: transformation
  paper: {none: 8.69, homoglyphs: 9.47, word_homoglyphs: 8.9, shuffled_letters: 11.17}
  rule: mean

- id: transformations-raise-gemma
  differs_by_model: true
  where: Table 8
  says: Under Gemma, each transformation raises PHD.
  statistic: Change in PHD under each
  study: transformations
  table: changes
  rows: {model: =gemma-2-2b, texts: all, measure: phd}
  rule: positive

- id: transformation-medians-qwen
  where: Table 8
  says: Under Qwen, the transformed texts have the tabled PHD.
  statistic: Median PHD before and after each transformation
  study: transformations
  table: medians
  rows: {model: =Qwen2.5-1.5B, texts: all, measure: phd}
  by: transformation
  paper: {none: 8.11, homoglyphs: 9.83, word_homoglyphs: 8.87, shuffled_letters: 10.25}
  rule: mean

- id: transformations-raise-qwen
  where: Table 8
  says: Under Qwen, each transformation raises PHD.
  statistic: Change in PHD under each
  study: transformations
  table: changes
  rows: {model: =Qwen2.5-1.5B, texts: all, measure: phd}
  rule: positive

- id: transformation-medians-roberta
  where: Table 8
  says: Under RoBERTa, the transformed texts have the tabled PHD.
  statistic: Median PHD before and after each transformation
  study: transformations
  table: medians
  rows: {model: =roberta-base, texts: all, measure: phd}
  by: transformation
  paper: {none: 9.11, homoglyphs: 7.91, word_homoglyphs: 6.54, shuffled_letters: 9.14}
  rule: mean

- id: homoglyphs-lower-roberta
  where: Appendix C.4
  says: Under RoBERTa, homoglyphs lower PHD.
  statistic: Change in PHD under types 1 and 2
  study: transformations
  table: changes
  rows: {model: =roberta-base, texts: all, measure: phd, to: [homoglyphs, word_homoglyphs]}
  rule: negative

- id: shuffle-spares-roberta
  where: Appendix C.4
  says: Under RoBERTa, shuffled letters leave PHD about as it is.
  statistic: Change in PHD under type 3
  study: transformations
  table: changes
  rows: {model: =roberta-base, texts: all, measure: phd, to: shuffled_letters}
  paper: 0.03
  elsewhere: mean
  rule: mean

- id: neighbours
  where: Appendix C.5, Figure 22
  says: A token lies closer to its nearest point when that is the same token.
  statistic: Mean distance to a same token less that to another, per text
  study: neighbours
  table: differences
  rows: {model: =gemma-2-2b, texts: all}
  rule: negative

- id: broken-generations
  where: Sections 5.2 and 6
  says: Broken generations get extreme values.
  statistic: Share with no PHD between 5 and 15, machine texts less human ones
  study: broken
  table: excess
  rows: {model: =gemma-2-2b, outside: 5 to 15}
  rule: positive

- id: named-features
  where: Table 1
  says: The 14 named SAE features have the tabled correlations with PHD.
  statistic: r of each feature's sum over a text
  study: features
  table: correlations
  rows: {named: true, aggregate: sum, texts: all, scope: pooled}
  needs: SAE with the paper's named features
  paper_column: paper_r
  rule: correlation

- id: features-go-with-phd
  where: Section 5.4
  says: Some SAE features rise with PHD, and others fall.
  statistic: >-
    A sounder statistic: r of each selected feature's mean, on texts that did not select it
  study: features
  table: correlations
  rows: {selected: true, aggregate: mean, texts: held out, scope: pooled}
  paper_column: selection_r
  rule: sign

- id: linear-model-predicts
  where: Appendix D.1
  says: SAE features and lexical diversity predict each estimate.
  statistic: r of the prediction from our selected features, on held-out texts
  study: linear_model
  table: correlations
  rows: {predictors: selected features, aggregate: sum, statistic: pearson}
  rule: positive

- id: linear-model-gemma
  differs_by_model: true
  where: Table 9
  says: The linear model has the tabled correlations with the estimates under Gemma.
  statistic: r of the prediction from the 14 named features, on held-out texts
  study: linear_model
  table: correlations
  rows: {predictors: named features, aggregate: sum, statistic: pearson, model: =gemma-2-2b}
  needs: SAE with the paper's named features
  by: estimator
  paper: {phd: 0.684, mle: 0.744, tle: 0.709, twonn: 0.449}
  rule: correlation

- id: linear-model-qwen
  where: Table 9
  says: The linear model has the tabled correlations with the estimates under Qwen.
  statistic: r of the prediction from the 14 named features, on held-out texts
  study: linear_model
  table: correlations
  rows: {predictors: named features, aggregate: sum, statistic: pearson, model: =Qwen2.5-1.5B}
  needs: SAE with the paper's named features
  by: estimator
  paper: {phd: 0.593, mle: 0.680, tle: 0.706, twonn: 0.430}
  rule: correlation

- id: linear-model-roberta
  where: Table 9
  says: The linear model has the tabled correlations with the estimates under RoBERTa.
  statistic: r of the prediction from the 14 named features, on held-out texts
  study: linear_model
  table: correlations
  rows: {predictors: named features, aggregate: sum, statistic: pearson, model: =roberta-base}
  needs: SAE with the paper's named features
  by: estimator
  paper: {phd: 0.597, mle: 0.548, tle: 0.416, twonn: 0.512}
  rule: correlation

- id: steering
  where: Section 5.4, Table 2
  says: Steering along a feature moves PHD in the direction of its correlation.
  statistic: Sign-adjusted change in length-matched PHD, less that of random directions
  study: steering
  table: pooled
  rows: {role: all, measure: phd_matched, contrast: feature less control}
  rule: positive
  uses: [gemma-2-2b, gemma-2-2b-it]

- id: temperature-raises
  where: Appendix C.7, Figure 24
  says: PHD rises with the sampling temperature.
  statistic: Slope of length-matched PHD on temperature, for each model
  study: temperature
  table: contrasts
  rows: {role: [base, instruct], measure: phd_matched, contrast: slope}
  rule: positive
  uses: &writers [Qwen3-8B-Base, Qwen3-8B]

- id: temperature-base-faster
  where: Appendix C.7, Figure 24
  says: At low temperatures, a base model's PHD rises faster than an instruct model's.
  statistic: The base model's rise in length-matched PHD less the instruct model's
  study: temperature
  table: contrasts
  rows: {role: base less instruct, measure: phd_matched, contrast: low rise}
  rule: positive
  uses: *writers

- id: temperature-base-repeats
  where: Appendix C.7, Figure 23
  says: At the lowest temperature, the base model repeats itself more.
  statistic: Share of repeated content lemmas, base less instruct
  study: temperature
  table: contrasts
  rows: {role: base less instruct, measure: repeated_content_lemmas, contrast: lowest}
  rule: positive
  uses: *writers
