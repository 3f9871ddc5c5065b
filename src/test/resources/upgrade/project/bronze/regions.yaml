source: {file: regions.csv}
write: recreate
