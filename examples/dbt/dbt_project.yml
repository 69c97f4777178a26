name: bikes
profile: bikes
flags:
  send_anonymous_usage_stats: false
