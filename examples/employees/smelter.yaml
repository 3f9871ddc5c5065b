layers: [gold]
