apiName: materials
importMode: SNAPSHOT
query: SELECT * FROM material
primaryKey: [code]
