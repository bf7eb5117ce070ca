def handle(event, context):
    return {"accepted": event["order"]}
