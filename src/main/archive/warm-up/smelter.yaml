# The launcher loads this once, to learn which classes a run needs. So it uses the common features, on few rows.
layers: [bronze, silver, gold]
params:
  batch_date: {type: date, default: today}
