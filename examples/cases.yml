nlu:
- intent: alarm_set
  examples: |
    - set an alarm to wake me [tomorrow](date)
    - i need an early alarm on [monday](date)
    - wake me with an alarm
- intent: weather_query
  examples: |
    - what is the weather forecast for [friday](date)
    - will the weather be sunny [today](date)
    - weather forecast please
- intent: play_music
  examples: |
    - play some jazz music
    - play my favourite song
    - i want you to play the next song
