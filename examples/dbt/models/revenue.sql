select stations.name as station, count(*) as rides, sum(rides.fare) as revenue
from {{ source('raw', 'rides') }} as rides
join {{ source('raw', 'stations') }} as stations on stations.id = rides.station_id
group by stations.name
