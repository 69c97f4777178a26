# A bike rental's two tables. The rows in `data/` are synthetic.
version: 2
sources:
  - name: raw
    config:
      meta:
        external_location: "{{ env_var('DATA', 'data') }}/{name}.csv"
    tables:
      - name: stations
        columns:
          - name: id
            data_tests: [unique, not_null]
      - name: rides
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: station_id
            data_tests:
              - relationships:
                  arguments: { to: "source('raw', 'stations')", field: id }
          - name: fare
            data_tests: [not_null]
