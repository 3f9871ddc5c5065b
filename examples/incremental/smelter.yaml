layers: [bronze, silver, gold]
