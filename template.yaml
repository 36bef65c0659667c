AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: aspectlite, aspect-based sentiment for customer reviews over HTTP, SQS and S3

Metadata:
  cfn-lint:
    config: {ignore_checks: [W2001]} # only scripts/deploy reads PackageModelVersion

Parameters:
  ModelVersion:
    Type: String
    AllowedPattern: "[0-9a-f]{12}"
    Description: The version in the model's manifest. The function refuses any other model.
  ModelBucketName:
    Type: String
    Default: ""
    Description: A bucket of yours that holds the models. If empty, the stack makes one.
  ModelPrefix:
    Type: String
    Default: models
    AllowedPattern: "[\\w.-]+(/[\\w.-]+)*"
    MaxLength: 100 # it is part of the function's description
    Description: The model is read from PREFIX/VERSION/ in that bucket.
  MemorySize:
    Type: Number
    Default: 1769
    MinValue: 1024
    MaxValue: 10240
    Description: Megabytes. Each 1,769 bring one core, and one more thread.
  Architecture:
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
    Description: The layer must be built with the same value in the environment variable ARCHITECTURE.
  SnapStart:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Start from a snapshot with the model loaded. The model must be published first.
  Fifo:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Make the review queue a FIFO queue.
  QueueConcurrency:
    Type: Number
    Default: 20
    MinValue: 2
    MaxValue: 1000
    Description: The most instances that work on the review queue at once, and again on bulk jobs.
  RequestsPerSecond:
    Type: Number
    Default: 20
    MinValue: 1
    Description: The API answers 429 above this rate.
  RequestBurst:
    Type: Number
    Default: 40
    MinValue: 1
  DataRetentionDays:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Days after which uploads, settings, results and job records are deleted. 0 keeps them.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1827, 3653]
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms.
  Release:
    Type: String
    Default: ""
    Description: Set by scripts/deploy, to a digest of the sources and of the other parameters.
  PackageModelVersion:
    Type: String
    Default: ""
    Description: Set by scripts/deploy, which takes any other ModelVersion for your own and keeps it.
  Empty:
    Type: String
    Default: ""
    AllowedValues: [""]
    Description: Leave it. See AutoPublishCodeSha256 in the template.

Conditions:
  MakesModelBucket: !Equals [!Ref ModelBucketName, ""]
  UsesSnapStart: !Equals [!Ref SnapStart, "true"]
  IsFifo: !Equals [!Ref Fifo, "true"]
  KeepsData: !Equals [!Ref DataRetentionDays, "0"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Resources:
  Function:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      CodeUri: handler
      Handler: handler.app.handle
      Runtime: python3.12
      Architectures: [!Ref Architecture]
      MemorySize: !Ref MemorySize
      Timeout: 300 # for queues and jobs; over HTTP the function stops before the gateway does
      Role: !GetAtt FunctionRole.Arn
      Layers: [!Ref RuntimeLayer, !Ref LibraryLayer]
      # SAM publishes a version when its hash of these properties changes, and hashes a parameter's name,
      # not its value. A reference in AutoPublishCodeSha256 makes it fill in the Description first, and an
      # empty one leaves the hash in force. So every parameter that the function uses must be listed here.
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      AutoPublishCodeSha256: !Ref Empty
      Description: !Join
        - " "
        - [aspectlite, !Ref Release, !Ref Architecture, !Ref MemorySize, MB, SnapStart, !Ref SnapStart,
           model, !Ref ModelBucketName, !Ref ModelPrefix, !Ref ModelVersion]
      VersionDeletionPolicy: Delete # the snapshots of old versions would be billed for ever
      SnapStart:
        ApplyOn: !If [UsesSnapStart, PublishedVersions, None]
      LoggingConfig:
        LogGroup: !Ref FunctionLogs
      Environment:
        Variables:
          ASPECTLITE_MODEL: !Sub
            - s3://${Bucket}/${ModelPrefix}/${ModelVersion}
            - Bucket: !If [MakesModelBucket, !Ref ModelBucket, !Ref ModelBucketName]
          ASPECTLITE_MODEL_VERSION: !Ref ModelVersion
          ASPECTLITE_RELEASE: !Ref Release
          ASPECTLITE_BUCKET: !Ref DataBucket
          ASPECTLITE_JOB_QUEUE: !Ref JobQueue
          POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName # the metrics' one dimension
          ORT_DISABLE_TELEMETRY: "1"
          OPENBLAS_NUM_THREADS: "1" # the threads that work are the function's own
      Events:
        Http:
          Type: HttpApi
          Properties:
            ApiId: !Ref Api
            Path: /{proxy+}
            Method: ANY
        Reviews:
          Type: SQS
          Properties:
            Queue: !GetAtt ReviewQueue.Arn
            # In a FIFO batch, those behind a failing message would use up their deliveries with it.
            BatchSize: !If [IsFifo, 1, 10]
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig:
              MaximumConcurrency: !Ref QueueConcurrency
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt JobQueue.Arn
            BatchSize: 1 # each step of a job gets a whole call
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig:
              MaximumConcurrency: !Ref QueueConcurrency

  RuntimeLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: numpy, onnxruntime, tokenizers and the other libraries
      LayerName: !Sub ${AWS::StackName}-runtime
      ContentUri: layers/runtime
      CompatibleRuntimes: [python3.12]
      PublishLambdaVersion: true
      RetentionPolicy: Delete

  LibraryLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
    Properties:
      Description: The aspectlite package, without its model
      LayerName: !Sub ${AWS::StackName}-library
      ContentUri: layers/library
      CompatibleRuntimes: [python3.12]
      PublishLambdaVersion: true
      RetentionPolicy: Delete

  FunctionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: aspectlite
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ReadModels
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub
                  - arn:${AWS::Partition}:s3:::${Bucket}/${ModelPrefix}/*
                  - Bucket: !If [MakesModelBucket, !Ref ModelBucket, !Ref ModelBucketName]
              - Sid: ListPartsAndTellMissingFromForbidden
                Effect: Allow
                Action: s3:ListBucket
                Resource:
                  - !GetAtt DataBucket.Arn
                  - !Sub
                    - arn:${AWS::Partition}:s3:::${Bucket}
                    - Bucket: !If [MakesModelBucket, !Ref ModelBucket, !Ref ModelBucketName]
              - Sid: DecryptModelsInABucketUnderKms
                Effect: Allow
                Action: kms:Decrypt
                Resource: !Sub arn:${AWS::Partition}:kms:*:*:key/*
                Condition:
                  StringLike:
                    kms:ViaService: s3.*
                    # The context is the object or, with a bucket key, the bucket.
                    kms:EncryptionContext:aws:s3:arn:
                      - !Sub arn:${AWS::Partition}:s3:::${ModelBucketName}
                      - !Sub arn:${AWS::Partition}:s3:::${ModelBucketName}/${ModelPrefix}/*
              - Sid: ReadUploads
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub ${DataBucket.Arn}/incoming/*
              - Sid: KeepJobsAndResults
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
                Resource:
                  - !Sub ${DataBucket.Arn}/jobs/*
                  - !Sub ${DataBucket.Arn}/results/*
                  - !Sub ${DataBucket.Arn}/work/*
              - Sid: FanOut
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt JobQueue.Arn
              - Sid: DeliverAgainSoon
                Effect: Allow
                Action: sqs:ChangeMessageVisibility
                Resource: [!GetAtt ReviewQueue.Arn, !GetAtt JobQueue.Arn]
              - Sid: Announce
                Effect: Allow
                Action: events:PutEvents
                Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default
                Condition:
                  StringEquals: {events:source: aspectlite}
              - Sid: LambdaPollsTheQueues
                Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: [!GetAtt ReviewQueue.Arn, !GetAtt JobQueue.Arn]
              - Sid: LambdaWritesTheLogs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt FunctionLogs.Arn

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      Auth:
        EnableIamAuthorizer: true
        DefaultAuthorizer: AWS_IAM
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestBurst

  ModelBucket:
    Type: AWS::S3::Bucket
    Condition: MakesModelBucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}

  ModelBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: MakesModelBucket
    Properties:
      Bucket: !Ref ModelBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Deny, Principal: "*", Action: "s3:*", Condition: {Bool: {aws:SecureTransport: "false"}},
             Resource: [!GetAtt ModelBucket.Arn, !Sub "${ModelBucket.Arn}/*"]}

  DataBucket:
    Type: AWS::S3::Bucket
    DependsOn: JobQueuePolicy # S3 tries the queue when it sets the notification up
    Properties:
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}
          - !If
            - KeepsData
            - {Status: Enabled, Prefix: work/, ExpirationInDays: 30} # longer than a dead letter lives
            - {Status: Enabled, ExpirationInDays: !Ref DataRetentionDays}
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt JobQueue.Arn
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: incoming/}]

  DataBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref DataBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Deny, Principal: "*", Action: "s3:*", Condition: {Bool: {aws:SecureTransport: "false"}},
             Resource: [!GetAtt DataBucket.Arn, !Sub "${DataBucket.Arn}/*"]}

  ReviewQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: !If [IsFifo, true, !Ref AWS::NoValue]
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600 # the longest, 14 days: what waits longer is dropped, with no dead letter
      VisibilityTimeout: 1800 # six times the function's timeout
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ReviewDeadLetters.Arn, maxReceiveCount: 5}

  ReviewDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: !If [IsFifo, true, !Ref AWS::NoValue]
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  JobQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 1800
      # Up to six deliveries to do a step, and the rest to record that it could not be done.
      RedrivePolicy: {deadLetterTargetArn: !GetAtt JobDeadLetters.Arn, maxReceiveCount: 9}

  JobDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  JobQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref JobQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # Naming the bucket would be circular. The function ignores the account's other buckets.
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt JobQueue.Arn
            Condition:
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}

  AlarmTopic:
    Type: AWS::SNS::Topic
    Properties:
      Subscription: !If [HasAlarmEmail, [{Protocol: email, Endpoint: !Ref AlarmEmail}], !Ref AWS::NoValue]

  CrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The function crashed, timed out or ran out of memory.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref Function}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The function logged an error of its own, such as a missing model or a failed job.
      Namespace: aspectlite
      MetricName: Failures
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  OldReviewAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message has been on the review queue for over an hour.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt ReviewQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  OldJobAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message has been on the job queue for over an hour.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt JobQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages are waiting in a dead-letter queue.
      Metrics:
        - {Id: total, Expression: "SUM([reviews, jobs])"}
        - Id: reviews
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !GetAtt ReviewDeadLetters.QueueName}]
        - Id: jobs
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !GetAtt JobDeadLetters.QueueName}]
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  FunctionArn:
    Value: !Ref Function.Alias
  DataBucket:
    Value: !Ref DataBucket
  ModelBucket:
    Value: !If [MakesModelBucket, !Ref ModelBucket, !Ref ModelBucketName]
  ReviewQueueUrl:
    Value: !Ref ReviewQueue
  ReviewDeadLettersUrl:
    Value: !Ref ReviewDeadLetters
  JobDeadLettersUrl:
    Value: !Ref JobDeadLetters
  AlarmTopicArn:
    Value: !Ref AlarmTopic
